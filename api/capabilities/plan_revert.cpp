#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "api/capabilities/change_settings.h"
#include "api/capabilities/handlers.h"
#include "api/capabilities/point.h"
#include "api/capabilities/revert_batch.h"
#include "api/capabilities/service.h"
#include "api/capabilities/undo.h"
#include "api/capabilities/wire.h"
#include "ledger/rules/catalog.h"
#include "projections/history.h"
#include "projections/settings.h"

namespace settled::api {
namespace {

using projections::View;
using rules::Decision;

Decision<Reversal> return_to_point(const Call& call, const View& now, const Selection& selection) {
  const auto seq = state_at(now, point_text(call.arguments, "to"), "to");
  SETTLED_TRY(seq);
  const View then(now, *seq);
  Reversal reversal;
  selection.scan_altered(now, *seq, "", [&](std::string_view key, const rules::Resource& current) {
    const rules::Resource past = projections::find_setting(then, key);
    if (past.config == current.config) return true;
    reversal.is_cut_short = reversal.targets.size() == Reversal::most_targets;
    if (!reversal.is_cut_short)
      reversal.targets.emplace(key, Reversal::Target{current, shown_config(now, key, past)});
    return !reversal.is_cut_short;
  });
  return reversal;
}

Decision<std::set<Seq>> events_named(const Call& call, const View& now) {
  std::set<Seq> events;
  const json::Array& given = json::items(call.arguments, "undo");
  for (std::size_t i = 0; i < given.size(); ++i) {
    const auto seq = state_at(now, json::compact(given[i]), fmt::format("undo/{}", i));
    SETTLED_TRY(seq);
    events.insert(*seq);
  }
  return events;
}

// A misspelt id must not read as "it did nothing".
Decision<std::vector<std::string>> known_actors(const View& now, std::string_view name) {
  if (rules::kind_of(name) == rules::access_key_kind) name = rules::id_of(name);
  std::vector<std::string> actors = projections::actors_named(now, name);
  for (const std::string& id : actors) {
    if (now.find(rules::key_of(rules::access_key_kind, id)).revision != 0 ||
        now.find(rules::key_of(rules::member_kind, id)).revision != 0 ||
        !projections::filter_for(now, {.actors = actors}).front().empty())
      return actors;
  }
  return std::unexpected(rules::Refusal{rules::Category::not_found, "KEY_NOT_FOUND",
                                        "There never was such a key or member.",
                                        "get_history shows each event's `actor.credential`."});
}

Decision<std::set<Seq>> events_of_credential(const Call& call, const View& now) {
  auto actors = known_actors(now, call.text("credential"));
  SETTLED_TRY(actors);
  const auto first = first_event_from(now, point_text(call.arguments, "since"), "since");
  SETTLED_TRY(first);
  projections::EventWalk walk(now, projections::filter_for(now, {.actors = std::move(*actors)}));
  std::set<Seq> events;
  for (Seq seq = now.seq(); (seq = walk.latest(seq)) >= std::max<Seq>(*first, 1); --seq) {
    if (events.size() == most_undone_changes) return std::unexpected(too_much_to_undo());
    events.insert(seq);
  }
  return events;
}

Decision<Reversal> reversal_asked(const Call& call, const View& now, const Selection& selection) {
  const auto has = [&](std::string_view name) {
    return json::member(call.arguments, name) != nullptr;
  };
  const bool is_named = !json::items(call.arguments, "undo").empty();
  if (std::ranges::count(std::array{has("to"), is_named, has("credential")}, true) != 1) {
    return invalid_argument("", "one_of", "Give exactly one of `to`, `undo` and `credential`.");
  }
  if (has("credential") != has("since")) {
    return invalid_argument("/since", has("since") ? "not_allowed" : "required",
                            "`credential` and `since` go together.");
  }
  if (has("to")) return return_to_point(call, now, selection);

  // Which event did what is part of the history.
  if (!call.principal.scopes.has(Scope::audit_read))
    return std::unexpected(insufficient_scope(call.capability, Scope::audit_read));
  auto events = is_named ? events_named(call, now) : events_of_credential(call, now);
  SETTLED_TRY(events);
  return undo_events(now, call.caller(), selection,
                     {std::move(*events), is_named, json::flag(call.arguments, "overwrite")});
}

void write_conflict(json::Writer& out, const Conflict& conflict) {
  write_text_or_null(out.begin_object(), "key", conflict.key);
  if (!conflict.path.empty()) out.key("path").string(conflict.path);
  if (conflict.seq != 0) out.key("seq").number(conflict.seq);
  out.key("code").string(conflict.code).key("message").string(conflict.message);
  if (conflict.refusal) {
    write_refusal(out.key("refusal").begin_object(), *conflict.refusal);
    out.end_object();
  }
  out.end_object();
}

}  // namespace

Decision<std::string> plan_revert(const Call& call, const View& now) {
  const auto selection = Selection::of(call, now);
  SETTLED_TRY(selection);
  auto reversal = reversal_asked(call, now, *selection);
  SETTLED_TRY(reversal);
  const auto batch = batch_for(call, now, std::move(*reversal));
  SETTLED_TRY(batch);

  json::Writer out;
  out.begin_object().key("changes").value(batch->changes).key("expected").begin_object();
  for (const rules::PlannedChange& change : batch->plan.changes)
    write_hash(out, change.key, now.find(change.key));
  write_plan(out.end_object().key("plan"), call, now, batch->plan);
  out.key("conflicts").begin_array();
  for (const Conflict& conflict : batch->conflicts) write_conflict(out, conflict);
  return out.end_array().end_object().take();
}

}  // namespace settled::api
