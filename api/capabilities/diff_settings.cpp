#include <fmt/core.h>

#include <algorithm>

#include "api/capabilities/event_members.h"
#include "api/capabilities/handlers.h"
#include "api/capabilities/kind_reader.h"
#include "api/capabilities/point.h"
#include "api/capabilities/selection.h"
#include "api/capabilities/wire.h"
#include "projections/settings.h"

namespace settled::api {
namespace {

using projections::View;
using rules::Decision;

// Where a page starts. It holds both points, so that all pages compare the same two.
struct DiffPage {
  static constexpr std::string_view prefix = "diff:";

  static Decision<DiffPage> of(const Call& call, const View& now) {
    if (!call.text("cursor").empty()) return parse(call.text("cursor"), now.seq());
    const std::string start = point_text(call.arguments, "from");
    if (start.empty()) return invalid_argument("/from", "too_small", "Expected a point.");
    const auto from = state_from(now, start, "from");
    SETTLED_TRY(from);
    const auto to = state_at(now, point_text(call.arguments, "to"), "to");
    SETTLED_TRY(to);
    return DiffPage{*from, *to, ""};
  }

  static Decision<DiffPage> parse(std::string_view cursor, Seq newest) {
    if (!cursor.starts_with(prefix)) return std::unexpected(invalid_page_cursor());
    cursor.remove_prefix(prefix.size());
    const auto from = take_seq(cursor);
    const auto to = take_seq(cursor);
    if (!from || !to || std::max(*from, *to) > newest)
      return std::unexpected(invalid_page_cursor());
    return DiffPage{*from, *to, std::string(cursor)};
  }

  std::string cursor_at(std::string_view next) const {
    return fmt::format("{}{}.{}.{}", prefix, from, to, next);
  }

  Seq from;
  Seq to;
  std::string first_key;
};

Action action_between(const rules::Resource& before, const rules::Resource& after) {
  if (!before.exists()) return Action::create;
  return after.exists() ? Action::update : Action::remove;
}

}  // namespace

Decision<std::string> diff_settings(const Call& call, const View& now) {
  constexpr std::size_t page_length = 100;
  const auto page = DiffPage::of(call, now);
  SETTLED_TRY(page);
  const auto selection = Selection::of(call, now);
  SETTLED_TRY(selection);
  const View earlier(now, std::min(page->from, page->to));
  const View later(now, std::max(page->from, page->to));
  const bool is_one_key = json::items(call.arguments, "keys").size() == 1 &&
                          json::items(call.arguments, "kinds").empty();

  json::Writer out;
  std::size_t shown = 0;
  std::string cursor;
  const auto write_change = [&](std::string_view key, rules::Resource after) {
    rules::Resource before = projections::find_setting(earlier, key);
    if (before.config == after.config) return true;
    if (shown++ == page_length || out.size() >= page_bytes) {
      cursor = page->cursor_at(key);
      return false;
    }
    if (page->from > page->to) std::swap(before, after);
    out.begin_object().key("key").string(key);
    out.key("action").string(name_of(action_between(before, after)));
    write_revision_diff(out, now, key, before, after,
                        is_one_key ? SIZE_MAX : rules::usual_diff_entries);
    out.end_object();
    return true;
  };
  out.begin_object().key("changes").begin_array();
  selection->scan_altered(later, earlier.seq(), page->first_key, write_change);
  out.end_array().key("from").number(page->from).key("to").number(page->to);
  write_text_or_null(out, "nextCursor", cursor);
  return out.end_object().take();
}

}  // namespace settled::api
