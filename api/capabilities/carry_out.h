#pragma once

#include <string_view>

#include "api/capabilities/capability.h"
#include "projections/proposals.h"

namespace settled::api {

// Appends a decision as the turn's caller. `note` is a note part, or empty.
void record_decision(Turn& turn, const projections::Proposal& proposal, Verdict verdict,
                     std::string_view note = "");

// Whether a pending proposal has all its approvals, and has cooled off.
bool is_due(const projections::View& view, const rules::OperatorRules& operator_rules,
            const projections::Proposal& proposal, Micros now);

// Makes a due proposal's call again, as its author and with their rights as they are now. If that
// would not do exactly what was approved, closes the proposal as stale instead. A batch with acts
// leaves an errand in `turn`, after which `then` gives the answer.
void carry_out(Turn& turn, const projections::Proposal& proposal, Decide then);

}  // namespace settled::api
