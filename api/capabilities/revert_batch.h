#pragma once

#include <vector>

#include "api/capabilities/capability.h"
#include "api/capabilities/reversal.h"
#include "ledger/rules/plan.h"

namespace settled::api {

// As much of a reversal as the caller can apply, and a conflict for all the rest.
struct RevertBatch {
  json::Array changes;
  rules::Plan plan;
  std::vector<Conflict> conflicts;
};

// Refuses a reversal that does not fit one of the caller's batches.
rules::Decision<RevertBatch> batch_for(const Call& call, const projections::View& now,
                                       Reversal reversal);

}  // namespace settled::api
