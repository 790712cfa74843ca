#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "api/capabilities/event_members.h"
#include "api/capabilities/field_origins.h"
#include "api/capabilities/handlers.h"
#include "api/capabilities/kind_reader.h"
#include "api/capabilities/point.h"
#include "api/capabilities/selection.h"
#include "api/capabilities/visibility.h"
#include "api/capabilities/wire.h"
#include "ledger/rules/access.h"
#include "projections/settings.h"

namespace settled::api {
namespace {

using projections::View;
using rules::Decision;

constexpr std::string_view blame_cursor_prefix = "blame:";

struct BlamePage {
  Seq seq;
  std::size_t first_field;
};

Decision<BlamePage> blame_page(const Call& call, const View& now) {
  std::string_view cursor = call.text("cursor");
  if (cursor.empty()) {
    const auto seq = state_at(now, point_text(call.arguments, "at"));
    SETTLED_TRY(seq);
    return BlamePage{*seq, 0};
  }
  if (!cursor.starts_with(blame_cursor_prefix)) return std::unexpected(invalid_page_cursor());
  cursor.remove_prefix(blame_cursor_prefix.size());
  const auto seq = take_seq(cursor);
  const auto first_field = parse_seq(cursor);
  if (!seq || !first_field || *seq > now.seq()) return std::unexpected(invalid_page_cursor());
  return BlamePage{*seq, *first_field};
}

void write_blamed(json::Writer& out, const View& now, const Field& field,
                  const ledger::Event& event, bool shows_note, bool or_earlier) {
  out.begin_object().key("path").string(field.path).key("value").value(*field.value);
  out.key("seq").number(event.seq).key("time").string(rules::format_time(event.time));
  if (or_earlier) {
    out.key("orEarlier").boolean(true).key("actor").null();
  } else {
    write_actor(out, now, event);
  }
  write_note(out, shows_note && !or_earlier ? event.content(PartType::note) : "");
  out.end_object();
}

}  // namespace

Decision<std::string> blame_setting(const Call& call, const View& now) {
  constexpr std::size_t page_length = 500;
  const std::string_view key = call.text("key");
  SETTLED_TRY(check_past_key(now, call.caller(), key, "/key"));
  const auto page = blame_page(call, now);
  SETTLED_TRY(page);
  const rules::Resource resource = projections::find_setting(View(now, page->seq), key);
  const Config config = shown_config(now, key, resource);
  if (!config) return std::unexpected(rules::nothing_stored());

  const std::vector<Field> all = fields_of(*config);
  const auto rest = std::span(all).subspan(std::min(page->first_field, all.size()));
  const json::Value* within = json::member(call.arguments, "within");
  const std::vector<FieldOrigin> origins =
      field_origins(now, key, resource.revision, rest.first(std::min(page_length, rest.size())),
                    within != nullptr ? within->to_number<std::size_t>() : SIZE_MAX);
  json::Writer out;
  out.begin_object().key("fields").begin_array();
  std::map<Seq, bool> seen_whole;
  std::size_t shown = 0;
  for (; shown < origins.size() && out.size() < page_bytes; ++shown) {
    const auto record = now.kept_record(origins[shown].seq);
    if (!record) break;
    const auto [whole, is_new] = seen_whole.try_emplace(origins[shown].seq);
    if (is_new) whole->second = sees_whole_event(now, call.caller(), record->event());
    write_blamed(out, now, rest[shown], record->event(), whole->second, origins[shown].or_earlier);
  }
  const std::string cursor =
      fmt::format("{}{}.{}", blame_cursor_prefix, page->seq, page->first_field + shown);
  write_text_or_null(out.end_array().key("seq").number(page->seq), "nextCursor",
                     shown < rest.size() ? cursor : "");
  return out.end_object().take();
}

}  // namespace settled::api
