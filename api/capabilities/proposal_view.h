#pragma once

#include <string>

#include "api/capabilities/capability.h"
#include "projections/proposals.h"

// How a proposal is shown.
namespace settled::api {

std::string proposal_id(Seq seq);            // p-<seq>
Seq seq_of_proposal(const json::Value& id);  // 0 if it is no id.

// Its page in the console.
std::string proposal_url(const rules::OperatorRules& operator_rules, const projections::View& view,
                         Seq seq);

enum class DiffLength : std::uint8_t { usual, whole };

// Writes the members into an open object. Requires that the caller may see its whole event.
void write_proposal(json::Writer& out, const Call& call, const projections::View& view,
                    const projections::Proposal& proposal, DiffLength length);

// Writes the array of the approvals that these members gave: who, when, and with what comment.
void write_approvals(json::Writer& out, const projections::View& view,
                     const projections::Proposal& proposal,
                     std::span<const std::string_view> approvers, bool with_comments);

// What the proposer is told while it is pending, or once it is closed without being applied.
rules::Refusal refusal_for(const Call& call, const projections::View& view,
                           const projections::Proposal& proposal,
                           projections::ProposalStatus status);

}  // namespace settled::api
