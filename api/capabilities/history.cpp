#include "projections/history.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/capabilities/event_members.h"
#include "api/capabilities/handlers.h"
#include "api/capabilities/history_filter.h"
#include "api/capabilities/point.h"
#include "api/capabilities/proposal_view.h"
#include "api/capabilities/visibility.h"
#include "api/capabilities/wire.h"

namespace settled::api {
namespace {

using projections::View;
using rules::Decision;

constexpr std::string_view history_cursor_prefix = "history:";

struct SeqRange {
  Seq first;
  Seq last;
};

Decision<SeqRange> history_range(const Call& call, const View& view) {
  const std::string from = point_text(call.arguments, "from");
  const std::string to = point_text(call.arguments, "to");
  const auto first = from.empty() ? 1 : first_event_from(view, from, "from");
  SETTLED_TRY(first);
  const auto last = to.empty() ? view.seq() : last_event_until(view, to, "to");
  SETTLED_TRY(last);
  SeqRange range{std::max<Seq>(*first, 1), std::min(*last, view.seq())};

  const std::string_view cursor = call.text("cursor");
  if (cursor.empty()) return range;
  const auto resume = cursor.starts_with(history_cursor_prefix)
                          ? parse_seq(cursor.substr(history_cursor_prefix.size()))
                          : std::nullopt;
  if (!resume) {
    return std::unexpected(rules::Refusal{
        rules::Category::invalid_request, "INVALID_CURSOR", "This is not a cursor of the history.",
        "Pass `nextCursor` of the page before, or leave `cursor` out."});
  }
  range.last = std::min(range.last, *resume);
  return range;
}

// Writes one event as far as the caller may see it.
class EventWriter {
 public:
  EventWriter(const View& view, const rules::Caller& caller, const ledger::Event& event)
      : view_(view), event_(event), whole_(sees_whole_event(view, caller, event)) {
    for (const ledger::Change& change : event.changes) {
      visible_.push_back(whole_ || sees_change(view, caller, event, change));
      if (visible_.back()) risk_ = std::max(risk_, change.risk);
    }
  }

  // Finding an event by a kind must not reveal that a hidden change has that kind.
  bool shows_anything(std::string_view of_kind) const {
    for (std::size_t i = 0; i < visible_.size(); ++i) {
      if (visible_[i] && (of_kind.empty() || rules::kind_of(event_.changes[i].key) == of_kind))
        return true;
    }
    return whole_;
  }

  void write(json::Writer& out) const {
    out.begin_object()
        .key("seq")
        .number(event_.seq)
        .key("time")
        .string(rules::format_time(event_.time));
    if (event_.clock != 0) out.key("clock").string(rules::format_time(event_.clock));
    out.key("type").string(name_of(event_.type));
    write_outcome(out);
    write_actor(out, view_, event_);
    out.key("via").string(name_of(event_.via));
    write_text_or_null(out, "requestId",
                       event_.request == 0 ? "" : format_request_id(event_.request));
    write_note(out, whole_ ? event_.content(PartType::note) : "");
    write_control(out);
    if (event_.step != SignInStep::none) out.key("step").string(name_of(event_.step));
    if (event_.type == EventType::delivery) out.key("delivery").raw(event_.content(PartType::body));
    out.key("risk").string(name_of(risk_));
    if (!whole_) out.key("partial").boolean(true);
    write_applied(out);
    write_stopped(out);
    out.end_object();
  }

 private:
  void write_outcome(json::Writer& out) const {
    if (event_.cause != 0) out.key("cause").number(event_.cause);
    const bool is_intent = event_.type == EventType::intent;
    const std::vector<Seq> later =
        is_intent ? projections::consequences_of(view_, event_.seq) : std::vector<Seq>();
    const auto outcome = later.empty() ? nullptr : view_.record(later.front());
    if (outcome) out.key("outcomeSeq").number(later.front());
    out.key("outcome").string(is_intent && !outcome
                                  ? "unknown"
                                  : projections::outcome_of(outcome ? outcome->event() : event_));
    if (event_.changes.empty() || event_.changes.front().outcome != Outcome::intended) return;
    out.key("intended").begin_array();
    for (std::size_t i = 0; i < visible_.size(); ++i) {
      if (!visible_[i]) continue;
      const ledger::Change& change = event_.changes[i];
      out.begin_object().key("key").string(change.key).key("op").string(name_of(change.action));
      write_effects(out, change.effects, change.risk);
      out.end_object();
    }
    out.end_array();
  }

  void write_control(json::Writer& out) const {
    const bool is_about_proposal =
        event_.type == EventType::proposal || event_.type == EventType::decision;
    if (event_.verdict != Verdict::none) out.key("decision").string(name_of(event_.verdict));
    if (event_.break_glass) out.key("breakGlass").boolean(true);
    Seq cause =
        event_.type == EventType::proposal || event_.break_glass ? event_.seq : event_.cause;
    if (event_.type == EventType::outcome && !event_.break_glass) {
      const auto intent = view_.record(cause);
      cause = intent ? intent->event().cause : 0;
    }
    const auto proposal = projections::find_proposal(view_, cause);
    if (proposal) out.key("proposal").string(proposal_id(cause));
    out.key("approvals");
    if (proposal && !is_about_proposal) {
      write_approvals(out, view_, *proposal, event_.approvers, whole_);
    } else {
      out.begin_array().end_array();
    }
  }

  void write_applied(json::Writer& out) const {
    const std::string_view body =
        event_.type == EventType::outcome ? event_.content(PartType::body) : "";
    const json::Value results = body.empty() ? json::Value() : json::parse_trusted(body);
    out.key("applied").begin_array();
    for (std::size_t i = 0; i < visible_.size(); ++i) {
      const ledger::Change& change = event_.changes[i];
      if (!visible_[i] || change.outcome != Outcome::applied) continue;
      out.begin_object().key("key").string(change.key).key("action").string(name_of(change.action));
      write_revision_diff(out, view_, change.key,
                          view_.find_revision(change.key, change.alters() ? change.previous : 0),
                          {event_.seq, change.config == 0 ? "" : event_.content(change.config)},
                          rules::usual_diff_entries);
      write_effects(out, change.effects, change.risk);
      if (const json::Value* result = json::member(results, change.key))
        out.key("result").value(*result);
      out.end_object();
    }
    out.end_array();
  }

  void write_stopped(json::Writer& out) const {
    const auto write_entry = [&](std::size_t index, bool with_code) {
      write_text_or_null(out.begin_object(), "key", event_.changes[index].key);
      if (with_code) out.key("code").string(event_.changes[index].refusal);
      out.end_object();
    };
    std::vector<std::size_t> failures = rules::failures_of(event_);
    std::erase_if(failures, [&](std::size_t index) { return !visible_[index]; });
    if (!failures.empty()) {
      out.key("failed");
      write_entry(failures.front(), true);
      out.key("refused").begin_array();
      for (const std::size_t index : failures) write_entry(index, true);
      out.end_array();
    }
    out.key("skipped").begin_array();
    for (std::size_t i = 0; i < visible_.size(); ++i) {
      const bool is_failed = !failures.empty() && i == failures.front();
      const Outcome outcome = event_.changes[i].outcome;
      if (visible_[i] && !is_failed && (outcome == Outcome::failed || outcome == Outcome::skipped))
        write_entry(i, false);
    }
    out.end_array();
  }

  const View& view_;
  const ledger::Event& event_;
  bool whole_;
  std::vector<bool> visible_;
  Risk risk_ = Risk::low;  // Of what is visible.
};

}  // namespace

Decision<std::string> get_history(const Call& call, const View& view) {
  // Bounds a page's work for a caller who may see little. Such a page is short, and has a cursor.
  constexpr std::size_t most_examined = 5000;
  auto filter = history_filter(call, view);
  SETTLED_TRY(filter);
  const auto range = history_range(call, view);
  SETTLED_TRY(range);
  const json::Value* limit_given = json::member(call.arguments, "limit");
  const std::size_t limit = limit_given != nullptr ? limit_given->to_number<std::size_t>() : 50;

  json::Writer out;
  out.begin_object().key("events").begin_array();
  projections::EventWalk walk(view, std::move(*filter));
  Seq seq = walk.latest(range->last);
  for (std::size_t shown = 0, examined = 0;
       seq >= range->first && shown < limit && examined < most_examined && out.size() < page_bytes;
       ++examined) {
    const auto record = view.record(seq);
    if (!record) break;
    if (const EventWriter writer(view, call.caller(), record->event());
        writer.shows_anything(call.text("kind"))) {
      writer.write(out);
      ++shown;
    }
    seq = walk.latest(seq - 1);
  }
  write_text_or_null(out.end_array(), "nextCursor",
                     seq >= range->first ? fmt::format("{}{}", history_cursor_prefix, seq) : "");
  return out.end_object().take();
}

}  // namespace settled::api
