#include <algorithm>

#include "api/cli/client_commands.h"
#include "api/cli/remote.h"
#include "api/cli/terminal.h"
#include "api/cli/views.h"
#include "ledger/error.h"
#include "ledger/json/write.h"

namespace settled::api {
namespace {

constexpr std::size_t largest_history_page = 200;

json::Object history_filters(const HistoryOptions& options) {
  json::Object filters;
  const auto filter = [&filters](std::string_view name, const std::string& value) {
    if (!value.empty()) filters[name] = value;
  };
  // A singleton's key is its kind, so a bare name can stand for any kind.
  filter(options.key.contains('/') || !options.kind.empty() ? "key" : "kind", options.key);
  filter("kind", options.kind);
  filter("type", options.type);
  filter("actor", options.actor);
  filter("via", options.via);
  filter("outcome", options.outcome);
  filter("risk", options.risk);
  if (!options.from.empty()) filters["from"] = point_argument(options.from);
  if (!options.to.empty()) filters["to"] = point_argument(options.to);
  return filters;
}

std::string what_happened(const json::Value& event) {
  const std::string type = field_text(event, "type");
  const std::string proposal = field_text(event, "proposal");
  if (type == "proposal") return "proposed " + proposal;
  if (type == "decision") return fmt::format("{} {}", json::text(event, "decision"), proposal);
  if (type == "sign-in") return "sign-in: " + field_text(event, "step");
  if (json::flag(event, "breakGlass")) return fmt::format("broke the glass ({})", proposal);
  if (type == "batch") return field_text(event, "outcome");
  return type == "intent" ? fmt::format("intent (outcome: {})", json::text(event, "outcome"))
                          : type;
}

void show_event(const json::Value& event) {
  const bool stopped = json::text(event, "outcome") == "stopped";
  print_line(stdout, {{"#" + field_text(event, "seq"), Tone::strong},
                      {fmt::format("  {}  ", json::text(event, "time")), Tone::faint},
                      {what_happened(event), stopped ? Tone::bad : Tone::good},
                      {json::text(event, "step") == "failed" ? "" : " by " + author_of(event)}});
  show_notes(stdout, event);
  if (const json::Value* delivery = json::member(event, "delivery")) {
    print_line(
        stdout,
        {{fmt::format("  {}: {} of the events {} to {}  {} {}{}", json::text(*delivery, "state"),
                      field_text(*delivery, "count"), field_text(*delivery, "from"),
                      field_text(*delivery, "to"), json::text(*delivery, "cause"),
                      field_text(*delivery, "status"), json::text(*delivery, "detail"))}});
  }
  for (const json::Value& approval : json::items(event, "approvals"))
    show_decision(stdout, approval);
  for (const json::Value& change : json::items(event, "intended")) {
    print_line(stdout, {{"  ? ", Tone::faint},
                        {change_label(change), Tone::strong},
                        {fmt::format("  {}, risk ", json::text(change, "op"))},
                        risk_phrase(json::text(change, "risk"))});
  }
  for (const json::Value& change : json::items(event, "applied")) show_change(stdout, "  ", change);
  for (const json::Value& change : json::items(event, "refused")) {
    print_line(stdout, {{"  x ", Tone::bad},
                        {change_label(change), Tone::strong},
                        {"  refused: " + field_text(change, "code"), Tone::bad}});
  }
  show_skipped(stdout, json::items(event, "skipped"), json::items(event, "refused"));
}

void show_events(const json::Array& events, bool more) {
  if (events.empty()) {
    print_line(stderr, {{"No events match."}});
    return;
  }
  for (const json::Value& event : events) {
    if (&event != events.begin()) print_line(stdout);
    show_event(event);
  }
  const json::Value* oldest = json::member(events.back(), "seq");
  if (more && oldest != nullptr && oldest->is_int64()) {
    print_line(stderr, {{fmt::format("There is more: raise --limit, or go on with --to {}.",
                                     oldest->get_int64() - 1),
                         Tone::faint}});
  }
}

CommandResult<ExitStatus> list_history(const HistoryOptions& options) {
  auto remote = Remote::from_environment();
  SETTLED_TRY(remote);
  json::Object arguments = history_filters(options);
  json::Array events;
  json::Value next_cursor;
  while (events.size() < options.limit) {
    arguments["limit"] = std::min(options.limit - events.size(), largest_history_page);
    const auto page = remote->call("get_history", arguments);
    SETTLED_TRY(page);
    for (const json::Value& event : json::items(*page, "events")) events.push_back(event);
    const std::string_view cursor = json::text(*page, "nextCursor");
    if (cursor.empty()) {
      next_cursor = nullptr;
      break;
    }
    next_cursor = cursor;
    arguments["cursor"] = cursor;
  }
  if (options.json) {
    print_json(json::Object{{"events", events}, {"nextCursor", next_cursor}});
  } else {
    show_events(events, !next_cursor.is_null());
  }
  return ExitStatus::done;
}

}  // namespace

ExitStatus run_history(const HistoryOptions& options) {
  return conclude(list_history(options), options.json);
}

}  // namespace settled::api
