#include "api/capabilities/read_settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/capabilities/change_arguments.h"
#include "api/capabilities/handlers.h"
#include "api/capabilities/kind_reader.h"
#include "api/capabilities/point.h"
#include "api/capabilities/wire.h"
#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"

namespace settled::api {
namespace {

using projections::View;
using rules::Category;
using rules::Decision;
using rules::Refusal;

// Where a listing goes on. It holds the seq too, so that all pages show one moment.
struct PageCursor {
  Seq seq = 0;
  std::string from;  // A key.

  std::string text() const {
    return fmt::format("{}:{}.{}", rules::kind_of(from), seq, rules::id_of(from));
  }

  static std::optional<PageCursor> parse(std::string_view text, std::string_view kind, Seq newest) {
    const std::size_t dot = text.find('.', kind.size());
    if (!text.starts_with(std::string(kind) + ':') || dot == std::string_view::npos)
      return std::nullopt;
    const auto seq = parse_seq(text.substr(0, dot).substr(kind.size() + 1));
    if (!seq || *seq > newest) return std::nullopt;
    return PageCursor{*seq, fmt::format("{}/{}", kind, text.substr(dot + 1))};
  }
};

void write_catalog(json::Writer& out, const Call& call, const View& now) {
  out.key("kinds").begin_array();
  for (const rules::NamedKind& named_kind : rules::list_kinds(now)) {
    const auto& [name, kind] = named_kind;
    out.begin_object().key("kind").string(name).key("scope").string(name_of(kind->domain));
    out.key("description").string(json::text(kind->definition, "description"));
    out.key("ops").begin_array();
    for (const rules::Op op : kind->ops) out.string(name_of(op));
    out.end_array().key("acts").begin_array();
    for (const auto& [act, rule] : kind->acts) out.string(act);
    out.end_array().key("baseRisk").string(name_of(kind->base_risk));
    out.key("areas").value(json::items(kind->definition, "areas")).key("available").boolean(true);
    const bool readable = rules::check_read_kind(call.caller(), named_kind).has_value();
    out.key("read").boolean(readable);
    out.key("write").boolean(readable && !kind->ops.empty() &&
                             rules::check_write(now, call.caller(), *kind, call.operator_rules));
    out.end_object();
  }
  out.end_array();
}

// The kinds asked for, each once.
Decision<std::vector<std::string_view>> kinds_asked(const Call& call, const View& now,
                                                    const View& then) {
  std::vector<std::string_view> names;
  std::vector<json::Issue> issues;
  const json::Array& kinds = json::items(call.arguments, "kinds");
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const std::string_view name = kinds[i].as_string();
    if (std::ranges::count(names, name) == 0) names.push_back(name);
    if (!KindReader(now, then, call.caller(), name).is_served() &&
        !rules::is_reserved_kind(now.catalog(), name)) {
      issues.push_back(unknown_kind(now, fmt::format("/kinds/{}", i)));
    }
  }
  const json::Array& ids = json::items(call.arguments, "ids");
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (auto issue = id_issue(ids[i].as_string(), fmt::format("/ids/{}", i)))
      issues.push_back(std::move(*issue));
  }
  if (names.size() != 1 &&
      (json::member(call.arguments, "ids") != nullptr || !call.text("cursor").empty())) {
    issues.push_back({"/kinds", "one_kind", "With `ids` or `cursor`, name exactly one kind."});
  }
  if (!issues.empty()) return std::unexpected(invalid_arguments(std::move(issues)));
  return names;
}

Decision<KindReader::Found> read_kind(const Call& call, const KindReader& reader,
                                      const std::optional<PageCursor>& cursor, std::string& next) {
  if (!reader.is_served()) return std::unexpected(rules::kind_unavailable());
  if (!call.text("cursor").empty() && !cursor) {
    return std::unexpected(invalid_page_cursor());
  }
  if (reader.is_singleton()) return reader.read_each(json::Array{""});
  const json::Array& ids = json::items(call.arguments, "ids");
  return ids.empty() ? reader.list(cursor ? cursor->from : "", next) : reader.read_each(ids);
}

}  // namespace

Decision<std::string> get_settings(const Call& call, const View& now) {
  const json::Array& kinds = json::items(call.arguments, "kinds");
  const auto cursor = kinds.empty()
                          ? std::nullopt
                          : PageCursor::parse(call.text("cursor"), kinds[0].as_string(), now.seq());
  const auto seq = cursor ? cursor->seq : state_at(now, point_text(call.arguments, "at"));
  SETTLED_TRY(seq);
  const View then(now, *seq);
  const auto names = kinds_asked(call, now, then);
  SETTLED_TRY(names);

  json::Writer out;
  out.begin_object();
  if (names->empty()) write_catalog(out, call, now);
  std::vector<std::pair<std::string_view, Refusal>> refused;
  json::Object cursors;
  out.key("resources").begin_array();
  for (const std::string_view name : *names) {
    std::string next;
    const KindReader reader(now, then, call.caller(), name);
    auto found = read_kind(call, reader, cursor, next);
    if (!found) {
      refused.emplace_back(name, std::move(found.error()));
      continue;
    }
    for (const auto& [key, resource] : *found)
      write_resource(out, key, reader.shown(key, resource), resource.hash());
    if (!next.empty()) cursors[name] = PageCursor{*seq, next}.text();
  }
  out.end_array().key("refused").begin_array();
  for (const auto& [name, refusal] : refused) {
    write_refusal(out.begin_object().key("kind").string(name), refusal);
    out.end_object();
  }
  out.end_array().key("cursors").value(cursors).key("nextCursor");
  names->size() == 1 && !cursors.empty() ? out.value(cursors.begin()->value()) : out.null();
  out.key("seq").number(*seq).key("cursor").string(
      fmt::format("{:016x}:{}", now.profile().epoch, *seq));
  out.key("hint").string(names->empty() ? "Call again with `kinds` to read their resources."
                                        : "To change one, call plan_settings, then apply_settings "
                                          "with its hash in `expected`.");
  return out.end_object().take();
}

Decision<OneSetting> get_one_setting(const View& now, const rules::Caller& caller,
                                     std::string_view key, std::string_view at) {
  const auto seq = state_at(now, at);
  SETTLED_TRY(seq);
  const View then(now, *seq);
  const KindReader reader(now, then, caller, rules::kind_of(key));
  const auto resource = reader.is_served() ? reader.read(key) : rules::Resource();
  SETTLED_TRY(resource);
  if (!resource->exists()) {
    Refusal refusal = rules::nothing_stored();
    if (!reader.is_served()) refusal.error = "There is no such kind.";
    return std::unexpected(std::move(refusal));
  }
  OneSetting setting{.hash = resource->hash()};
  json::Writer out;
  write_resource(out, key, reader.shown(key, *resource), setting.hash);
  setting.body = out.take();
  return setting;
}

}  // namespace settled::api
