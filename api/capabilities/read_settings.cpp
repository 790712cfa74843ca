#include "api/capabilities/read_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "api/capabilities/handlers.h"
#include "api/capabilities/point.h"
#include "api/capabilities/wire.h"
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

// One kind's settings at one moment, as far as the caller may read them today.
class KindReader {
 public:
  using Found = std::vector<std::pair<std::string, rules::Resource>>;

  KindReader(const View& now, const View& then, const rules::Caller& caller, std::string_view name)
      : then_(then), caller_(caller), name_(name), kind_(rules::find_kind(now, name)) {
    // What belonged to a kind that has since been deleted is for admins and auditors.
    if (!kind_ && caller.reads_as(Role::admin)) kind_ = rules::find_kind(then, name);
  }

  bool is_served() const { return kind_ != nullptr; }
  bool is_singleton() const { return kind_->ids == rules::IdForm::none; }

  Decision<rules::Resource> read(std::string_view key) const {
    const auto shape = kind_->shape_of(rules::id_of(key));
    SETTLED_TRY(shape);
    SETTLED_TRY(kind_->check_read(caller_, key, **shape));
    return then_.find(key);
  }

  Decision<Found> read_each(const json::Array& ids) const {
    constexpr std::size_t most_bytes = 16 << 20;
    Found found;
    std::size_t bytes = 0;
    std::set<std::string_view> seen;
    for (const json::Value& id : ids) {
      if (!seen.insert(id.as_string()).second) continue;
      std::string key = rules::key_of(name_, id.as_string());
      auto resource = read(key);
      SETTLED_TRY(resource);
      bytes += resource->config.size();
      if (bytes > most_bytes) {
        return std::unexpected(Refusal{Category::too_large,
                                       "SETTINGS_TOO_LARGE",
                                       "These resources hold over 16 MiB together.",
                                       "Ask for fewer ids at a time.",
                                       {{"maxBytes", most_bytes}}});
      }
      if (resource->exists()) found.emplace_back(std::move(key), std::move(*resource));
    }
    return found;
  }

  // Sets `next` to the first key of the following page, if there is one.
  Decision<Found> list(std::string_view from, std::string& next) const {
    constexpr std::size_t page_length = 100;
    if (!caller_.reaches_into(name_)) return std::unexpected(rules::out_of_reach(caller_));
    if (!caller_.reads_as(kind_->read))
      return std::unexpected(kind_->role_refused("read", kind_->read));
    Found found;
    std::size_t bytes = 0;
    for (const std::string& prefix : reachable_prefixes()) {
      if (!next.empty() || (from > prefix && !from.starts_with(prefix))) continue;
      then_.scan(prefix, std::max<std::string_view>(from, prefix),
                 [&](std::string_view key, const auto& resource) {
                   if (!caller_.reads_as(kind_->read_role_of(rules::id_of(key)))) return true;
                   if (found.size() == page_length || bytes >= page_bytes) {
                     next = key;
                     return false;
                   }
                   bytes += resource.config.size();
                   found.emplace_back(key, resource);
                   return true;
                 });
    }
    return found;
  }

 private:
  // In order and without overlap, so that a narrow key never pays for the rest of a large kind.
  std::vector<std::string> reachable_prefixes() const {
    const std::string whole = std::string(name_) + '/';
    if (caller_.reaches(whole)) return {whole};
    std::vector<std::string> prefixes;
    for (const std::string& prefix : std::set(caller_.prefixes.begin(), caller_.prefixes.end())) {
      if (prefix.starts_with(whole) && (prefixes.empty() || !prefix.starts_with(prefixes.back()))) {
        prefixes.push_back(prefix);
      }
    }
    return prefixes;
  }

  const View& then_;
  const rules::Caller& caller_;
  std::string_view name_;
  std::shared_ptr<const rules::Kind> kind_;
};

void write_resource(json::Writer& out, std::string_view key, const rules::Resource& resource,
                    std::string_view hash) {
  write_identity(out.begin_object(), key);
  out.key("hash").string(hash).key("revision").number(resource.revision);
  out.key("config").raw(resource.config).end_object();
}

void write_catalog(json::Writer& out, const View& now, const rules::Caller& caller) {
  out.key("kinds").begin_array();
  for (const auto& [name, kind] : rules::list_kinds(now)) {
    out.begin_object().key("kind").string(name).key("scope").string("organization");
    out.key("description").string(json::text(kind->definition, "description"));
    out.key("ops").begin_array();
    for (const rules::Op op : kind->ops) out.string(name_of(op));
    out.end_array().key("acts").begin_array().end_array();
    out.key("baseRisk").string(name_of(kind->base_risk));
    out.key("areas").value(json::items(kind->definition, "areas")).key("available").boolean(true);
    const bool readable = caller.reaches_into(name) && caller.reads_as(kind->read);
    out.key("read").boolean(readable);
    out.key("write").boolean(readable && !kind->ops.empty() && kind->check_write(caller));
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
    return std::unexpected(Refusal{Category::invalid_request, "INVALID_CURSOR",
                                   "This is not a cursor of this listing.",
                                   "Pass `nextCursor` of the page before, or leave `cursor` out."});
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
  if (names->empty()) write_catalog(out, now, call.caller());
  std::vector<std::pair<std::string_view, Refusal>> refused;
  json::Object cursors;
  out.key("resources").begin_array();
  for (const std::string_view name : *names) {
    std::string next;
    auto found = read_kind(call, KindReader(now, then, call.caller(), name), cursor, next);
    if (!found) {
      refused.emplace_back(name, std::move(found.error()));
      continue;
    }
    for (const auto& [key, resource] : *found) write_resource(out, key, resource, resource.hash());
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
    return std::unexpected(
        Refusal{Category::not_found, "SETTINGS_NOT_FOUND",
                reader.is_served() ? "Nothing is stored under this key." : "There is no such kind.",
                "get_settings lists the kinds, and the resources of each."});
  }
  OneSetting setting{.hash = resource->hash()};
  json::Writer out;
  write_resource(out, key, *resource, setting.hash);
  setting.body = out.take();
  return setting;
}

}  // namespace settled::api
