#include "api/capabilities/carry_out.h"

#include "api/capabilities/approvers.h"
#include "api/capabilities/held_call.h"

namespace settled::api {
namespace {

using projections::Proposal;
using projections::View;
using rules::Decision;

// The author's call, with the proposal's event, which says who they are.
struct AuthorsCall {
  Call call;
  std::shared_ptr<const ledger::Record> proposal;
};

Decision<std::unique_ptr<AuthorsCall>> call_again(const Turn& turn, const View& view,
                                                  const Proposal& proposal, const HeldCall& held) {
  const ledger::Event& event = proposal.event();
  auto author = principal_of_past_call(view, event, turn.now());
  SETTLED_TRY(author);
  Approval approval{.proposal = event.seq, .plan = held.plan};
  for (const ledger::Event* each :
       standing_approvals(view, turn.call.operator_rules, proposal, turn.now())) {
    approval.approvers.emplace_back(each->actor.member);
  }
  const std::string_view note = event.content(PartType::note);
  Trace trace{
      .via = event.via,
      .request = event.request,
      .client = note.empty() ? "" : std::string(json::text(json::parse_trusted(note), "client"))};
  return std::make_unique<AuthorsCall>(
      Call{turn.call.keys, turn.call.operator_rules, find_capability(held.capability)->name,
           std::move(*author), std::move(trace), json::parse_trusted(held.arguments),
           std::move(approval)},
      proposal.record);
}

// The rest of a batch with acts is the author's too, though the approver's call waits for it.
Errand as_author(std::unique_ptr<AuthorsCall> author, Errand errand, Decide then) {
  return [author = std::move(author), errand = std::move(errand),
          then = std::move(then)]() mutable -> Decide {
    return [made = std::move(author), finish = errand(),
            answer = std::move(then)](Turn& outer) mutable -> Decision<Answer> {
      auto principal = principal_of_past_call(outer.view, made->proposal->event(), outer.now());
      made->call.principal.caller.role = principal ? principal->caller.role : Role::disabled;
      Turn inner(made->call, outer.view, outer.group());
      SETTLED_TRY(finish(inner));
      return answer(outer);
    };
  };
}

Decision<> apply_as_author(Turn& turn, const Proposal& proposal, Decide then) {
  const View view = turn.latest();
  const auto held = HeldCall::open(view, proposal.event());
  if (!held) return {};  // A read failed, and the caller is told that.
  auto author = call_again(turn, view, proposal, *held);
  SETTLED_TRY(author);
  Call& call = (*author)->call;
  auto decide = std::get<ChangeHandler>(find_capability(call.capability)->handler)(call, view);
  SETTLED_TRY(decide);
  Turn inner(call, view, turn.group());
  SETTLED_TRY((*decide)(inner));
  if (turn.group().size(view.tenant()) == view.seq()) {
    return std::unexpected(
        rules::Refusal{.error = "Another call with its idempotencyKey came first."});
  }
  if (inner.errand)
    turn.errand = as_author(std::move(*author), std::move(inner.errand), std::move(then));
  return {};
}

}  // namespace

void record_decision(Turn& turn, const Proposal& proposal, Verdict verdict, std::string_view note) {
  ledger::Event event{
      .type = EventType::decision, .cause = proposal.event().seq, .verdict = verdict};
  // With the keys, a decision is in each one's history, and hidden from those who may not read
  // them.
  for (const ledger::Change& change : proposal.event().changes) {
    const bool sets = change.action == Action::create || change.action == Action::update;
    event.changes.push_back({.key = change.key,
                             .action = sets ? Action::set : change.action,
                             .outcome = Outcome::intended,
                             .risk = change.risk,
                             .effects = change.effects});
  }
  if (!note.empty()) event.add_part(PartType::note, note);
  turn.record(std::move(event));
}

bool is_due(const View& view, const rules::OperatorRules& operator_rules, const Proposal& proposal,
            Micros now) {
  const ledger::Hold& hold = proposal.event().hold.value();
  return now >= hold.not_before &&
         standing_approvals(view, operator_rules, proposal, now).size() >= hold.approvals;
}

void carry_out(Turn& turn, const Proposal& proposal, Decide then) {
  if (const auto applied = apply_as_author(turn, proposal, std::move(then)); !applied) {
    record_decision(
        turn, proposal, Verdict::stale,
        json::compact(json::Object{{"comment", "Made again as its author, the call was refused: " +
                                                   applied.error().error}}));
  }
}

}  // namespace settled::api
