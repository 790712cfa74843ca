#include "projections/proposals.h"

#include <fmt/core.h>

#include <ranges>

#include "api/capabilities/approvers.h"
#include "api/capabilities/carry_out.h"
#include "api/capabilities/handlers.h"
#include "api/capabilities/point.h"
#include "api/capabilities/proposal_view.h"

#include "api/capabilities/wire.h"
#include "ledger/rules/access.h"
#include "projections/closed_proposals.h"
#include "projections/history.h"

namespace settled::api {
namespace {

using projections::Proposal;
using projections::ProposalStatus;
using projections::Table;
using projections::View;
using rules::Category;
using rules::Decision;

constexpr std::string_view proposal_cursor_prefix = "proposals:";

// Its diffs show what is stored, so even its author must be allowed to read that.
bool sees_proposal(const View& view, const rules::Caller& caller, const Proposal& proposal) {
  return std::ranges::all_of(proposal.event().changes, [&](const ledger::Change& change) {
    return rules::may_read(view, caller, change.key);
  });
}

Decision<Proposal> proposal_asked(const Call& call, const View& view) {
  auto proposal = projections::find_proposal(view, seq_of_proposal(call.arguments.at("id")));
  if (proposal && sees_proposal(view, call.caller(), *proposal)) return std::move(*proposal);
  return std::unexpected(
      rules::Refusal{Category::not_found, "PROPOSAL_NOT_FOUND",
                     "There is no proposal with this id whose changes you may read.",
                     "list_proposals shows those that there are."});
}

// The candidates for a listing, newest first.
class ProposalWalk {
 public:
  ProposalWalk(const View& view, std::optional<ProposalStatus> status)
      : view_(view), status_(status) {
    // One that no event has closed may be stale or expired too.
    if (status) open_ = projections::open_proposals(view);
  }

  // The newest that is not after `at`; 0 if there is none.
  Seq latest(Seq at) const {
    if (!open_) {
      return projections::latest_match(
          view_,
          {{{Table::type, std::string(name_of(EventType::proposal))},
            {Table::type, std::string(projections::break_glass_term)}}},
          at);
    }
    const auto after = std::ranges::upper_bound(*open_, at, {}, &projections::OpenProposal::seq);
    return std::max(after == open_->begin() ? 0 : std::prev(after)->seq,
                    projections::latest_closed(view_, status_.value(), at));
  }

 private:
  const View& view_;
  std::optional<ProposalStatus> status_;
  std::optional<std::vector<projections::OpenProposal>> open_;
};

Decision<Seq> listing_start(const Call& call, const View& view) {
  const std::string_view cursor = call.text("cursor");
  if (cursor.empty()) return view.seq();
  const auto seq = cursor.starts_with(proposal_cursor_prefix)
                       ? parse_seq(cursor.substr(proposal_cursor_prefix.size()))
                       : std::nullopt;
  if (seq) return std::min(*seq, view.seq());
  return std::unexpected(rules::Refusal{
      Category::invalid_request, "INVALID_CURSOR", "This is not a cursor of the proposals.",
      "Pass `nextCursor` of the page before, or leave `cursor` out."});
}

Decision<std::string> comment_note(const Call& call) {
  const std::string_view comment = call.text("comment");
  if (const auto label = rules::secret_in_text(comment)) {
    return std::unexpected(
        rules::secret_refused({{rules::SecretPlace{"/comment", std::string(*label)}}}, ""));
  }
  return comment.empty() ? "" : json::compact(json::Object{{"comment", comment}});
}

// The proposal as this turn leaves it. One that turned out stale is a refusal.
Decision<Answer> proposal_now(Turn& turn) {
  const View view = turn.latest();
  const auto proposal =
      projections::find_proposal(view, seq_of_proposal(turn.call.arguments.at("id")));
  if (!proposal) return Answer();  // A read failed, and the caller is told that.
  if (proposal->recorded == ProposalStatus::stale) {
    rules::Refusal stale = refusal_for(turn.call, view, *proposal, ProposalStatus::stale);
    return refuse(stale, turn.call.trace);
  }
  json::Writer out;
  write_proposal(out.begin_object(), turn.call, view, *proposal, DiffLength::usual);
  return Answer{out.key("seq").number(view.seq()).end_object().take()};
}

// Refuses one that is closed, and records the end of one that has lapsed unnoticed.
Decision<> check_still_open(Turn& turn, const Proposal& proposal) {
  const ProposalStatus status = proposal.status(turn.view, turn.now());
  if (status == ProposalStatus::pending || status == ProposalStatus::unreviewed) return {};
  if (proposal.recorded == ProposalStatus::pending) {
    record_decision(turn, proposal,
                    status == ProposalStatus::stale ? Verdict::stale : Verdict::expire);
  }
  return std::unexpected(refusal_for(turn.call, turn.view, proposal, status));
}

Decision<> approve(Turn& turn, const Proposal& proposal, std::string_view note) {
  const Call& call = turn.call;
  if (standing_approvals(turn.view, call.operator_rules, proposal, turn.now()).size() >=
          proposal.event().hold.value().approvals &&
      !is_due(turn.view, call.operator_rules, proposal, turn.now())) {
    return std::unexpected(refusal_for(call, turn.view, proposal, ProposalStatus::pending));
  }
  SETTLED_TRY(check_may_approve(call, turn.view, proposal, turn.now()));
  record_decision(turn, proposal, Verdict::approve, note);
  const View view = turn.latest();
  const auto approved = projections::find_proposal(view, proposal.event().seq);
  if (approved && is_due(view, call.operator_rules, *approved, turn.now()))
    carry_out(turn, *approved, proposal_now);
  return {};
}

}  // namespace

Decision<std::string> list_proposals(const Call& call, const View& view) {
  constexpr std::size_t page_length = 50;
  constexpr std::size_t most_examined = 2000;
  json::Writer out;
  out.begin_object().key("proposals").begin_array();
  if (json::member(call.arguments, "id") != nullptr) {
    const auto proposal = proposal_asked(call, view);
    SETTLED_TRY(proposal);
    write_proposal(out.begin_object(), call, view, *proposal, DiffLength::whole);
    return out.end_object().end_array().key("nextCursor").null().end_object().take();
  }

  const auto start = listing_start(call, view);
  SETTLED_TRY(start);
  const auto status = named<ProposalStatus>(call.text("status"));
  const ProposalWalk walk(view, status);
  Seq seq = walk.latest(*start);
  for (std::size_t shown = 0, examined = 0;
       seq > 0 && shown < page_length && examined < most_examined && out.size() < page_bytes;
       ++examined, seq = walk.latest(seq - 1)) {
    const auto proposal = projections::find_proposal(view, seq);
    if (!proposal || (status && proposal->status(view, wall_time()) != status) ||
        !sees_proposal(view, call.caller(), *proposal))
      continue;
    write_proposal(out.begin_object(), call, view, *proposal, DiffLength::usual);
    out.end_object();
    ++shown;
  }
  write_text_or_null(out.end_array(), "nextCursor",
                     seq > 0 ? fmt::format("{}{}", proposal_cursor_prefix, seq) : "");
  return out.end_object().take();
}

Decision<Decide> decide_proposal(Call& call, const View& /*view*/) {
  auto made = comment_note(call);
  SETTLED_TRY(made);
  return [note = std::move(*made)](Turn& turn) -> Decision<Answer> {
    const bool approves = turn.call.text("decision") == "approve";
    const auto proposal = proposal_asked(turn.call, turn.view);
    SETTLED_TRY(proposal);
    SETTLED_TRY(check_may_decide(turn.view, turn.call.principal, turn.call.operator_rules,
                                 proposal->event()));
    SETTLED_TRY(check_still_open(turn, *proposal));
    if (proposal->event().break_glass) {
      SETTLED_TRY(check_may_approve(turn.call, turn.view, *proposal, turn.now()));
      record_decision(turn, *proposal, approves ? Verdict::accept : Verdict::dispute, note);
    } else if (approves) {
      SETTLED_TRY(approve(turn, *proposal, note));
    } else {
      record_decision(turn, *proposal, Verdict::reject, note);
    }
    return proposal_now(turn);
  };
}

Decision<Decide> withdraw_proposal(Call& call, const View& /*view*/) {
  auto made = comment_note(call);
  SETTLED_TRY(made);
  return [note = std::move(*made)](Turn& turn) -> Decision<Answer> {
    const auto proposal = proposal_asked(turn.call, turn.view);
    SETTLED_TRY(proposal);
    const rules::Caller& caller = turn.call.caller();
    const ledger::Actor& author = proposal->event().actor;
    const bool is_theirs = caller.credential_class == CredentialClass::person
                               ? author.member == caller.member
                               : author.credential == caller.credential &&
                                     author.credential_class == caller.credential_class;
    if (proposal->event().break_glass || !is_theirs) {
      return std::unexpected(rules::Refusal{Category::permission, "FORBIDDEN",
                                            "This is not your proposal.",
                                            "A key withdraws its own proposals, and a person their "
                                            "member's. Others reject it with decide_proposal."});
    }
    SETTLED_TRY(check_still_open(turn, *proposal));
    record_decision(turn, *proposal, Verdict::withdraw, note);
    return proposal_now(turn);
  };
}

}  // namespace settled::api
