#pragma once

#include <chrono>
#include <functional>

#include "ledger/rules/operator_rules.h"
#include "ledger/rules/plan.h"

namespace settled::api {

// Does the outside part of an act, and gives its result. It may block until the deadline.
using PreparedAct =
    std::function<rules::Decision<json::Value>(std::chrono::steady_clock::time_point deadline)>;

// `refresh-catalogs` on a provider, whose result is {models: [id]}. Reads all that it needs of the
// state now. `operator_rules` must outlive what it returns.
PreparedAct prepare_catalog_refresh(const rules::State& state, const rules::PlannedChange& provider,
                                    const rules::OperatorRules& operator_rules);

}  // namespace settled::api
