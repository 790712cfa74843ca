#include "api/capabilities/gate.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "api/capabilities/held_call.h"
#include "api/capabilities/proposal_view.h"
#include "api/capabilities/wire.h"
#include "ledger/json/trim.h"
#include "projections/idempotency.h"

namespace settled::api {
namespace {

using projections::ProposalStatus;
using rules::Category;
using rules::Decision;
using rules::PlannedChange;

// All that an approver agreed to: each outcome, and the revision that it starts from.
ledger::Hash digest_of(const ledger::Keyring& keys, const rules::Plan& plan) {
  json::Writer out;
  for (const PlannedChange* change : plan.applied()) {
    out.string(change->key).string(name_of(change->action)).string(change->request.act);
    out.number(change->current.value().revision)
        .string(change->config)
        .string(name_of(change->risk));
    for (const std::string_view effect : change->effects) out.string(effect);
    // They are listed as the config was sent, and a held call is kept in canonical order.
    std::map<std::string_view, std::string_view> secrets;
    for (const auto& secret : change->new_secrets) secrets[secret.pointer] = secret.text;
    for (const auto& [pointer, text] : secrets) out.string(pointer).string(text);
    for (const auto& implied : change->implied) out.string(implied.key).number(implied.previous);
  }
  return keys.bind(out.take());
}

// What the proposal shows, secrets masked.
std::string body_of(const rules::Plan& plan) {
  json::Writer out;
  out.begin_object().key("changes").begin_array();
  for (const PlannedChange* change : plan.applied()) {
    out.begin_object().key("action").string(name_of(change->action));
    if (change->action == Action::act) out.key("act").string(change->request.act);
    write_implied(out, *change);
    if (change->alters() && !change->config.empty()) out.key("config").raw(change->config);
    out.end_object();
  }
  return out.end_array().end_object().take();
}

// A call that was proposed before gets that proposal's state or result. Only where the same call
// makes sense anew, as after an approved create was deleted again, does it start over.
std::optional<Answer> answer_as_proposed(const Turn& turn, const rules::Plan& plan,
                                         const Submission& submission) {
  const ledger::Hash call = submission.call_digest(turn.call);
  const auto proposal =
      projections::find_proposal(turn.view, projections::proposal_of_call(turn.view, call));
  if (!proposal) return std::nullopt;
  const ProposalStatus status = proposal->status(turn.view, turn.now());
  // A stale batch's own refusals say best what to read again.
  if (status == ProposalStatus::stale || (status == ProposalStatus::applied && plan.ok()))
    return std::nullopt;
  if (status != ProposalStatus::applied) {
    return refuse(refusal_for(turn.call, turn.view, *proposal, status), turn.call.trace);
  }
  auto result = projections::find_first_answer(turn.view, call);
  if (!result) return std::nullopt;
  return Answer::from_body(std::move(result->answer));
}

void refuse_without_note(const Call& call, const rules::Requirement& requirement,
                         rules::Plan& plan) {
  const bool lacks_reason = requirement.reason && json::trimmed(call.text("reason")).empty();
  const bool lacks_ticket = requirement.ticket && json::trimmed(call.text("ticket")).empty();
  if (!lacks_reason && !lacks_ticket) return;
  const std::string lacking =
      fmt::format("{}{}{}", lacks_reason ? "`reason`" : "",
                  lacks_reason && lacks_ticket ? " and " : "", lacks_ticket ? "`ticket`" : "");
  const auto first = std::ranges::find_if(
      plan.changes, [](const PlannedChange& change) { return change.action != Action::unchanged; });
  first->refuse({Category::validation, lacks_reason ? "REASON_REQUIRED" : "TICKET_REQUIRED",
                 fmt::format("Change control asks for {} with this batch.", lacking),
                 fmt::format("Send it again with {}.", lacking)});
}

Decision<> check_break_glass(const Call& call, const rules::ChangeControl& control,
                             const rules::Plan& plan) {
  // With the rules off for a moment, one person could make the approvers of all later changes.
  if (std::ranges::count(plan.changes, rules::control_kind, &PlannedChange::key) > 0) {
    return std::unexpected(rules::Refusal{
        Category::permission, "FORBIDDEN", "Break-glass does not reach change-control itself.",
        "Break the glass for the urgent change alone, or propose this one."});
  }
  if (!control.may_break_glass(call.caller())) {
    return std::unexpected(rules::Refusal{
        Category::permission, "FORBIDDEN", "You may not break the glass.",
        "It is for people, in the roles that `breakGlass` in change-control names. Leave it out to "
        "propose the batch."});
  }
  return {};
}

Decision<Answer> propose(Turn& turn, const rules::Plan& plan, const Submission& submission,
                         const rules::Requirement& requirement, Micros expiry) {
  constexpr std::ptrdiff_t most_open = 100;
  std::vector<projections::OpenProposal> theirs = projections::open_proposals(turn.view);
  std::erase_if(theirs, [&](const auto& open) {
    return open.expires == 0 || open.member != turn.call.caller().member;
  });
  const auto is_pending = [&](const projections::OpenProposal& open) {
    const auto proposal = projections::find_proposal(turn.view, open.seq);
    return proposal && proposal->status(turn.view, turn.now()) == ProposalStatus::pending;
  };
  if (std::ssize(theirs) >= most_open && std::ranges::count_if(theirs, is_pending) >= most_open) {
    return std::unexpected(
        rules::Refusal{Category::conflict,
                       "TOO_MANY_PROPOSALS",
                       "You and your agents have 100 proposals waiting.",
                       "Have some decided, or take them back with withdraw_proposal.",
                       {{"maxProposals", most_open}}});
  }
  const Micros now = turn.now();
  ledger::Event event = rules::intent_of(plan);
  event.type = EventType::proposal;
  event.hold = {.approvals = static_cast<std::uint8_t>(requirement.approvals),
                .someone_else = requirement.someone_else,
                .not_before = requirement.cooling_off > 0 ? now + requirement.cooling_off : 0,
                .expires = now + requirement.cooling_off + expiry};
  const std::string body = body_of(plan);
  const ledger::Hash call = submission.call_digest(turn.call);
  const ledger::Sealed held = HeldCall{std::string(turn.call.capability), submission.arguments(),
                                       digest_of(turn.call.keys, plan)}
                                  .seal(turn.view, turn.next_seq());
  event.add_part(PartType::body, body);
  event.add_part(PartType::idempotency, ledger::bytes_of(call));
  event.add_secret(held.ciphertext, held.wrapped_key);
  submission.record(turn, std::move(event));

  const projections::View after = turn.latest();
  const auto proposal = projections::find_proposal(after, turn.next_seq());
  if (!proposal) return Answer();  // A read failed, and the caller is told that.
  return refuse(refusal_for(turn.call, after, *proposal, ProposalStatus::pending), turn.call.trace);
}

Decision<> check_as_approved(const Call& call, const rules::Plan& plan) {
  if (!plan.ok()) return std::unexpected(plan.failed().front()->refusal.value());
  if (digest_of(call.keys, plan) == call.approval->plan) return {};
  return std::unexpected(
      rules::Refusal{Category::conflict, std::string(rules::stale_code),
                     "The batch would now do something other than was approved."});
}

}  // namespace

std::optional<Decision<Answer>> pass_gate(Turn& turn, rules::Plan& plan, Submission& submission) {
  const Call& call = turn.call;
  const rules::Resource stored = turn.view.find(rules::control_kind);
  submission.control_revision = stored.revision;
  if (call.approval) {
    if (auto same = check_as_approved(call, plan); !same)
      return std::unexpected(std::move(same.error()));
    return std::nullopt;
  }

  const auto control = rules::ChangeControl::of(stored);
  rules::Requirement requirement =
      plan.ok() ? control->require(call.caller(), plan, call.operator_rules) : rules::Requirement();
  if (json::flag(call.arguments, "breakGlass")) {
    if (auto allowed = check_break_glass(call, *control, plan); !allowed)
      return std::unexpected(std::move(allowed.error()));
    // It stands in for approvals and a ticket, and never for the cooling-off period.
    if (requirement.cooling_off == 0 &&
        (requirement.approvals > 0 || (requirement.ticket && call.text("ticket").empty()))) {
      submission.breaks_glass = true;
      return std::nullopt;
    }
  }
  if (!plan.ok() || requirement.holds_back()) {
    if (auto answer = answer_as_proposed(turn, plan, submission)) return std::move(*answer);
  }
  refuse_without_note(call, requirement, plan);
  if (!plan.ok() || !requirement.holds_back()) return std::nullopt;
  return propose(turn, plan, submission, requirement, control->expiry());
}

Decision<Answer> gate_and_conclude(Turn& turn, rules::Plan& plan, Submission submission) {
  if (auto answer = pass_gate(turn, plan, submission)) return std::move(*answer);
  return conclude(turn, plan, submission);
}

void write_requirement(json::Writer& out, const rules::Requirement& requirement) {
  out.key("needsApproval").boolean(requirement.holds_back());
  if (!requirement.holds_back() && !requirement.reason && !requirement.ticket) return;
  out.key("requires").begin_object().key("approvals").number(requirement.approvals);
  out.key("someoneElse").boolean(requirement.someone_else);
  out.key("reason").boolean(requirement.reason).key("ticket").boolean(requirement.ticket);
  out.key("coolingOffSeconds").number(requirement.cooling_off / 1'000'000).end_object();
}

}  // namespace settled::api
