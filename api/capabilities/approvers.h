#pragma once

#include <string>
#include <vector>

#include "api/capabilities/capability.h"
#include "projections/proposals.h"

// Whose word counts on a proposal.
namespace settled::api {

// Whether the caller is a person who could make every change of the proposal themself.
rules::Decision<> check_may_decide(const projections::View& view, const Principal& person,
                                   const rules::OperatorRules& operator_rules,
                                   const ledger::Event& proposal);

// Besides that: the proposer cannot be someone else, and nobody counts twice. A credential counts
// as its member and as everyone through whose hands it came.
rules::Decision<> check_may_approve(const Call& call, const projections::View& view,
                                    const projections::Proposal& proposal, Micros now);

// The approvals of those who could still give them: a revoked key's lapse.
std::vector<const ledger::Event*> standing_approvals(const projections::View& view,
                                                     const rules::OperatorRules& operator_rules,
                                                     const projections::Proposal& proposal,
                                                     Micros now);

}  // namespace settled::api
