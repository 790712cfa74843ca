#include "api/capabilities/wire.h"

#include "ledger/rules/catalog.h"

namespace settled::api {

void write_identity(json::Writer& out, std::string_view key) {
  out.key("kind").string(rules::kind_of(key));
  write_text_or_null(out, "id", rules::id_of(key));
  out.key("key").string(key);
}

void write_hash(json::Writer& out, std::string_view name, const rules::Resource& resource) {
  write_text_or_null(out, name, resource.exists() ? resource.hash() : "");
}

void write_resource(json::Writer& out, std::string_view key, const rules::Resource& resource,
                    std::string_view hash) {
  write_identity(out.begin_object(), key);
  out.key("hash").string(hash).key("revision").number(resource.revision);
  out.key("config").raw(resource.config).end_object();
}

void write_diff(json::Writer& out, const json::Diff& diff) {
  out.key("diff").begin_array();
  for (const json::Difference& entry : diff.entries) {
    out.begin_object().key("path").string(entry.path);
    if (entry.before != nullptr) out.key("before").value(*entry.before);
    if (entry.after != nullptr) out.key("after").value(*entry.after);
    out.end_object();
  }
  out.end_array();
  if (diff.truncated) out.key("diffTruncated").boolean(true);
}

void write_effects(json::Writer& out, std::span<const std::string_view> effects, Risk risk) {
  out.key("effects").begin_array();
  for (const std::string_view effect : effects) out.string(effect);
  out.end_array().key("risk").string(name_of(risk));
}

void write_implied(json::Writer& out, const rules::PlannedChange& change) {
  if (change.implied.empty()) return;
  out.key(change.action == Action::remove ? "alsoDeletes" : "alsoCreates").begin_array();
  for (const auto& implied : change.implied) out.string(implied.key);
  out.end_array();
}

void write_text_or_null(json::Writer& out, std::string_view name, std::string_view text) {
  text.empty() ? out.key(name).null() : out.key(name).string(text);
}

json::Issue unknown_kind(const rules::State& state, std::string pointer) {
  constexpr std::size_t longest_message = 1000;
  std::string message = "Expected a kind of this tenant:";
  for (const rules::NamedKind& each : rules::list_kinds(state)) {
    if (message.size() > longest_message) break;
    message.append(" ").append(each.name).append(",");
  }
  message +=
      " or another that get_settings lists. A person defines a new one as a resource of the kind "
      "`kind`.";
  return {std::move(pointer), "invalid_value", std::move(message)};
}

}  // namespace settled::api
