#include "api/capabilities/selection.h"

#include <fmt/core.h>

#include "api/capabilities/visibility.h"
#include "api/capabilities/wire.h"
#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"
#include "projections/history.h"
#include "projections/settings.h"

namespace settled::api {

using projections::Table;
using projections::View;
using rules::Decision;

Decision<> check_past_kind(const View& now, std::string_view kind, std::string pointer) {
  if (rules::find_kind(now, kind) || now.latest(Table::kind, kind, now.seq()) > 0) return {};
  return std::unexpected(invalid_arguments({unknown_kind(now, std::move(pointer))}));
}

Decision<> check_past_key(const View& now, const rules::Caller& caller, std::string_view key,
                          std::string pointer) {
  SETTLED_TRY(check_past_kind(now, rules::kind_of(key), pointer));
  const auto kind = key.contains('/') ? nullptr : rules::find_kind(now, key);
  if (kind && kind->ids != rules::IdForm::none) {
    return invalid_argument(std::move(pointer), "invalid_format",
                            "This is a kind. Add `/<id>`, or give it where a kind is asked for.");
  }
  if (key.ends_with('/')) {
    return invalid_argument(std::move(pointer), "invalid_format",
                            "This is a prefix. Give a whole key, or a kind.");
  }
  if (!rules::may_read(now, caller, key)) return std::unexpected(key_unreadable());
  return {};
}

Decision<Selection> Selection::of(const Call& call, const View& now) {
  Selection selection(now, call.caller());
  std::size_t index = 0;
  for (std::string& kind : json::texts(call.arguments, "kinds")) {
    SETTLED_TRY(check_past_kind(now, kind, fmt::format("/kinds/{}", index++)));
    if (sight_of(now, call.caller(), kind) == Sight::none) {
      rules::Refusal refusal = key_unreadable();
      refusal.error = "You may not read one of these kinds.";
      return std::unexpected(std::move(refusal));
    }
    selection.kinds_.insert(std::move(kind));
  }
  index = 0;
  for (std::string& key : json::texts(call.arguments, "keys")) {
    SETTLED_TRY(check_past_key(now, call.caller(), key, fmt::format("/keys/{}", index++)));
    if (!selection.kinds_.contains(rules::kind_of(key))) selection.keys_.insert(std::move(key));
  }
  return selection;
}

bool Selection::has(std::string_view key) const {
  return (!is_narrowed() || keys_.contains(key) || kinds_.contains(rules::kind_of(key))) &&
         rules::may_read(*now_, *caller_, key);
}

std::set<std::pair<std::string, bool>> Selection::ranges(const View& later, Seq since) const {
  std::set<std::pair<std::string, bool>> found;
  for (const std::string& key : keys_) found.emplace(key, false);
  for (const std::string& kind : is_narrowed() ? std::vector(kinds_.begin(), kinds_.end())
                                               : projections::kinds_named(later)) {
    if (later.latest(Table::kind, kind, later.seq()) <= since ||
        sight_of(*now_, *caller_, kind) == Sight::none)
      continue;
    found.emplace(kind, false);
    for (std::string& prefix : reachable_prefixes(*caller_, kind))
      found.emplace(std::move(prefix), true);
  }
  return found;
}

void Selection::scan_altered(const View& later, Seq since, std::string_view from,
                             const rules::State::Visitor& visit) const {
  bool goes_on = true;
  const auto visit_readable = [&](std::string_view key, const rules::Resource& resource) {
    return goes_on = !rules::may_read(*now_, *caller_, key) || visit(key, resource);
  };
  for (const auto& [start, is_prefix] : ranges(later, since)) {
    if (!goes_on) return;
    if (from > start && !(is_prefix && from.starts_with(start))) continue;
    if (is_prefix) {
      projections::scan_altered_since(later, since, start, std::max<std::string_view>(from, start),
                                      visit_readable);
    } else if (const auto one = projections::find_setting(later, start); one.revision > since) {
      visit_readable(start, one);
    }
  }
}

}  // namespace settled::api
