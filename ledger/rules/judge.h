#pragma once

#include "ledger/rules/named_checks.h"

namespace settled::rules {

// Takes one change through its own checks, in the order that decides which refusal it gets: kind,
// id, secrets, the right to read, the right to write, schema, then its kind's rules. Fills in its
// action, effects and risk.
Decision<> identify(const State& state, PlannedChange& change);
Decision<> judge(const Batch& batch, PlannedChange& change);  // Requires an identified change.

}  // namespace settled::rules
