#include "api/capabilities/proposal_view.h"

#include <fmt/core.h>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "api/capabilities/approvers.h"
#include "api/capabilities/event_members.h"
#include "api/capabilities/point.h"
#include "api/capabilities/wire.h"
#include "ledger/rules/masks.h"
#include "projections/settings.h"

namespace settled::api {
namespace {

using projections::Proposal;
using projections::ProposalStatus;
using projections::View;
using rules::Category;

constexpr std::string_view proposal_prefix = "p-";

// A proposal has in its body what a break-glass apply has in its changes.
void write_proposed_changes(json::Writer& out, const View& view, const ledger::Event& event,
                            DiffLength length) {
  const json::Value body =
      event.break_glass ? json::Value() : json::parse_trusted(event.content(PartType::body));
  out.key("changes").begin_array();
  for (std::size_t i = 0; i < event.changes.size(); ++i) {
    const ledger::Change& change = event.changes[i];
    if (event.break_glass && change.outcome != Outcome::applied) continue;
    json::Object planned = event.break_glass ? json::Object{{"action", name_of(change.action)}}
                                             : json::items(body, "changes").at(i).as_object();
    std::string after(change.config != 0 ? event.content(change.config) : "");
    if (const json::Value* config = planned.if_contains("config")) after = json::canonical(*config);
    planned.erase("config");
    const bool alters =
        !after.empty() || planned.at("action").as_string().subview() == name_of(Action::remove);

    write_identity(out.begin_object(), change.key);
    for (const auto& [name, value] : planned) out.key(name).value(value);
    write_effects(out, change.effects, change.risk);
    write_revision_diff(out, view, change.key,
                        projections::read_revision(view, change.key, alters ? change.previous : 0),
                        {event.seq, after},
                        length == DiffLength::whole ? SIZE_MAX : rules::usual_diff_entries);
    out.end_object();
  }
  out.end_array();
}

std::string comment_of(const ledger::Event& decision) {
  const std::string_view note = decision.content(PartType::note);
  return note.empty() ? "" : std::string(json::text(json::parse_trusted(note), "comment"));
}

void write_decision(json::Writer& out, const View& view, const ledger::Event& decision,
                    bool with_comment) {
  out.begin_object()
      .key("seq")
      .number(decision.seq)
      .key("time")
      .string(rules::format_time(decision.time));
  out.key("decision").string(name_of(decision.verdict));
  write_actor(out, view, decision);
  out.key("via").string(name_of(decision.via));
  write_text_or_null(out, "comment", with_comment ? comment_of(decision) : "");
  out.end_object();
}

void write_what_caller_may(json::Writer& out, const Call& call, const View& view,
                           const Proposal& proposal, Micros now) {
  const ledger::Event& event = proposal.event();
  const auto may_approve = check_may_approve(call, view, proposal, now);
  const bool awaits_approvals =
      event.break_glass || event.hold.value().approvals >
                               standing_approvals(view, call.operator_rules, proposal, now).size();
  out.key("you").begin_object().key("mayApprove").boolean(may_approve && awaits_approvals);
  out.key("mayReject")
      .boolean(
          event.break_glass
              ? may_approve.has_value()
              : check_may_decide(view, call.principal, call.operator_rules, event).has_value());
  out.key("mayWithdraw").boolean(!event.break_glass && event.actor.member == call.caller().member);
  if (!may_approve && awaits_approvals)
    out.key("whyNot").string(may_approve.error().error + " " + may_approve.error().hint);
  out.end_object();
}

rules::Refusal still_waiting(const Proposal& proposal, std::size_t given, const std::string& url) {
  const ledger::Hold& hold = proposal.event().hold.value();
  rules::Refusal refusal{Category::conflict, "APPROVAL_REQUIRED"};
  if (given < hold.approvals) {
    refusal.error =
        fmt::format("This batch is held, and nothing has changed. It needs {} more {}{}.",
                    hold.approvals - given, hold.approvals - given == 1 ? "approval" : "approvals",
                    hold.someone_else ? " from someone else" : "");
    refusal.hint = fmt::format(
        "Ask a person to decide at {} or with `settled approve {}`. The last approval applies it. "
        "Then send the same call again for the result.",
        url, proposal_id(proposal.event().seq));
  } else {
    refusal.error = fmt::format("This batch is cooling off. It applies by itself at {}.",
                                rules::format_time(hold.not_before));
    refusal.hint = fmt::format(
        "Until then it can be cancelled at {}. Afterwards the same call gives the result.", url);
  }
  refusal.data = {{"approvals", given},
                  {"approvalsNeeded", hold.approvals},
                  {"someoneElse", hold.someone_else},
                  {"expires", rules::format_time(hold.expires)}};
  if (hold.not_before != 0) refusal.data["notBefore"] = rules::format_time(hold.not_before);
  return refusal;
}

rules::Refusal closed(const Proposal& proposal, ProposalStatus status) {
  constexpr const char* propose_again = "To propose it again, send it with another `reason`.";
  switch (status) {
    case ProposalStatus::rejected:
      return {Category::conflict,
              "PROPOSAL_REJECTED",
              "A person rejected this batch. Nothing was changed.",
              "Tell your user, with data.comment. Do not look for another way to make the change.",
              {{"comment", comment_of(proposal.decisions.back()->event())}}};
    case ProposalStatus::withdrawn:
      return {Category::conflict, "PROPOSAL_WITHDRAWN",
              "This batch was withdrawn. Nothing was changed.", propose_again};
    case ProposalStatus::expired:
      return {Category::conflict, "PROPOSAL_EXPIRED",
              "This batch was not approved in time. Nothing was changed.", propose_again};
    case ProposalStatus::stale:
      return {Category::conflict, std::string(rules::stale_code),
              "One of this proposal's resources, the rules of change control or its author's "
              "rights have changed, so it was not applied.",
              "Its author must read again, and propose anew."};
    default:
      return {Category::conflict, "PROPOSAL_CLOSED",
              fmt::format("This is {} already.", name_of(status)),
              "list_proposals shows what is pending."};
  }
}

}  // namespace

std::string proposal_id(Seq seq) { return fmt::format("{}{}", proposal_prefix, seq); }

Seq seq_of_proposal(const json::Value& id) {
  if (id.is_number()) return id.to_number<Seq>();
  std::string_view text = id.as_string();
  if (text.starts_with(proposal_prefix)) text.remove_prefix(proposal_prefix.size());
  return parse_seq(text).value_or(0);
}

std::string proposal_url(const rules::OperatorRules& operator_rules, const View& view, Seq seq) {
  return fmt::format("{}/#/proposals/{}?tenant={}", operator_rules.public_url, proposal_id(seq),
                     boost::urls::encode(view.profile().name, boost::urls::unreserved_chars));
}

void write_approvals(json::Writer& out, const View& view, const Proposal& proposal,
                     std::span<const std::string_view> approvers, bool with_comments) {
  out.begin_array();
  for (const auto& record : proposal.decisions) {
    const ledger::Event& decision = record->event();
    if (decision.verdict == Verdict::approve &&
        std::ranges::count(approvers, decision.actor.member) > 0) {
      write_decision(out, view, decision, with_comments);
    }
  }
  out.end_array();
}

void write_proposal(json::Writer& out, const Call& call, const View& view, const Proposal& proposal,
                    DiffLength length) {
  const ledger::Event& event = proposal.event();
  const Micros now = wall_time();
  const ProposalStatus status = proposal.status(view, now);
  out.key("id").string(proposal_id(event.seq));
  out.key("type").string(event.break_glass ? projections::break_glass_term : "proposal");
  out.key("status")
      .string(name_of(status))
      .key("url")
      .string(proposal_url(call.operator_rules, view, event.seq));
  out.key("time").string(rules::format_time(event.time));
  write_actor(out, view, event);
  out.key("via").string(name_of(event.via));
  write_note(out, event.content(PartType::note));
  out.key("risk").string(name_of(event.risk()));
  if (const auto& hold = event.hold) {
    out.key("approvalsNeeded")
        .number(hold->approvals)
        .key("someoneElse")
        .boolean(hold->someone_else);
    write_text_or_null(out, "notBefore",
                       hold->not_before != 0 ? rules::format_time(hold->not_before) : "");
    out.key("expires").string(rules::format_time(hold->expires));
  }
  if (const Seq applied = event.break_glass ? event.seq : proposal.carried_out)
    out.key("appliedSeq").number(applied);
  out.key("decisions").begin_array();
  for (const auto& decision : proposal.decisions)
    write_decision(out, view, decision->event(), true);
  out.end_array();
  if (status == ProposalStatus::pending || status == ProposalStatus::unreviewed) {
    out.key("approvalsGiven")
        .number(standing_approvals(view, call.operator_rules, proposal, now).size());
    write_what_caller_may(out, call, view, proposal, now);
  }
  write_proposed_changes(out, view, event, length);
}

rules::Refusal refusal_for(const Call& call, const View& view, const Proposal& proposal,
                           ProposalStatus status) {
  const std::string url = proposal_url(call.operator_rules, view, proposal.event().seq);
  rules::Refusal refusal =
      status == ProposalStatus::pending
          ? still_waiting(
                proposal,
                standing_approvals(view, call.operator_rules, proposal, wall_time()).size(), url)
          : closed(proposal, status);
  json::Object data{
      {"proposal", proposal_id(proposal.event().seq)}, {"url", url}, {"status", name_of(status)}};
  data.insert(refusal.data.begin(), refusal.data.end());
  refusal.data = std::move(data);
  return refusal;
}

}  // namespace settled::api
