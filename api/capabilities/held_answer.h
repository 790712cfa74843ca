#pragma once

#include "api/capabilities/capability.h"

namespace settled::api {

// What a call that became a proposal has come to.
struct HeldAnswer {
  Answer answer;
  bool is_open = false;  // It waits for a person, or for the acts of the approved batch.
};

// Only reads, so it spends no budget and never proposes anew. Requires that `call` is by the
// credential that made the proposal.
rules::Decision<HeldAnswer> answer_to_held_call(const Call& call, const projections::View& view,
                                                Seq proposal_seq);

// Whether the answer is APPROVAL_REQUIRED and a person could move it on, unlike one that cools off.
bool awaits_approval(const Answer& answer);

}  // namespace settled::api
