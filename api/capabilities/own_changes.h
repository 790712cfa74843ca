#pragma once

#include <vector>

#include "ledger/rules/plan.h"

namespace settled::api {

// Plans changes that settled makes on a caller's behalf once it has authorised them, such as a new
// key. They pass the same rules as any others, and the first refusal is the answer.
inline rules::Decision<rules::Plan> plan_own_changes(const rules::State& state,
                                                     std::vector<rules::ChangeRequest> requests) {
  rules::Plan plan = rules::plan(state, rules::Caller::trusted(), std::move(requests), {});
  for (rules::PlannedChange& change : plan.changes) {
    if (change.refusal) return std::unexpected(std::move(*change.refusal));
  }
  return plan;
}

}  // namespace settled::api
