#pragma once

#include <optional>

#include "api/capabilities/batch.h"
#include "ledger/rules/change_control.h"

// Change control, as every planned batch meets it on its way into the log.
namespace settled::api {

// Returns the answer if the batch goes no further now: it becomes a proposal, or it is one already.
// Otherwise the caller concludes it, after which `plan` may have new refusals and `submission` says
// on whose authority it lands.
std::optional<rules::Decision<Answer>> pass_gate(Turn& turn, rules::Plan& plan,
                                                 Submission& submission);

// pass_gate(), then conclude(). For a plan without acts.
rules::Decision<Answer> gate_and_conclude(Turn& turn, rules::Plan& plan, Submission submission);

// Writes the members needsApproval and requires into an open object.
void write_requirement(json::Writer& out, const rules::Requirement& requirement);

}  // namespace settled::api
