#include "api/capabilities/held_answer.h"

#include "api/capabilities/guarded.h"
#include "api/capabilities/proposal_view.h"
#include "projections/idempotency.h"

namespace settled::api {
namespace {

// An approved batch remembers its answer, under a digest with which its idempotency part begins.
rules::Decision<HeldAnswer> answer_of_approved(const projections::View& view, Seq carried_out) {
  const auto record = view.record(carried_out);
  if (!record) return std::unexpected(storage_unavailable());
  // Looked at first: an outcome that lands meanwhile must not close the intent's answer.
  const bool is_acting = record->event().type == EventType::intent &&
                         projections::consequences_of(view, carried_out).empty();
  ledger::Hash digest{};
  record->event().content(PartType::idempotency).copy(digest.data(), digest.size());
  auto first = projections::find_first_answer(view, digest);
  if (!first) return std::unexpected(storage_unavailable());
  return HeldAnswer{Answer::from_body(std::move(first->answer)), is_acting};
}

}  // namespace

rules::Decision<HeldAnswer> answer_to_held_call(const Call& call, const projections::View& view,
                                                Seq proposal_seq) {
  const auto proposal = projections::find_proposal(view, proposal_seq);
  if (!proposal) return std::unexpected(storage_unavailable());
  if (proposal->carried_out != 0) return answer_of_approved(view, proposal->carried_out);
  Answer answer =
      refuse(refusal_for(call, view, *proposal, proposal->status(view, wall_time())), call.trace);
  const bool is_open = awaits_approval(answer);
  return HeldAnswer{std::move(answer), is_open};
}

bool awaits_approval(const Answer& answer) {
  if (!answer.refused || answer.refused->code != "APPROVAL_REQUIRED") return false;
  const json::Value data = json::parse_trusted(answer.body).at("data");
  return data.at("approvals").as_int64() < data.at("approvalsNeeded").as_int64();
}

}  // namespace settled::api
