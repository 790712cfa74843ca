#include "api/capabilities/fields.h"

#include "ledger/json/diff.h"
#include "ledger/json/parse.h"
#include "ledger/json/pointer.h"
#include "ledger/rules/masks.h"
#include "ledger/rules/secrets.h"

namespace settled::api {
namespace {

bool holds_fields(const json::Value& value) { return value.is_object() && !rules::is_mask(value); }

void collect_fields(const json::Value& value, const std::string& path, std::vector<Field>& fields) {
  if (!holds_fields(value) || (value.get_object().empty() && !path.empty())) {
    fields.push_back({path, &value});
    return;
  }
  for (const auto& member : value.get_object()) {
    std::string below = path;
    json::append_token(below, member.key());
    collect_fields(member.value(), below, fields);
  }
}

}  // namespace

Config shown_config(const rules::State& now, std::string_view key,
                    const rules::Resource& revision) {
  if (!revision.exists()) return std::nullopt;
  return Config(std::in_place, json::parse_trusted(rules::as_shown(now, key, revision).config));
}

std::vector<Field> fields_of(const json::Value& config) {
  std::vector<Field> fields;
  collect_fields(config, "", fields);
  return fields;
}

const json::Value* find_field(const Config& config, std::string_view path) {
  const json::Value* value = config ? &*config : nullptr;
  for (const std::string& name : json::tokens_of(path)) {
    if (value == nullptr || !holds_fields(*value)) return nullptr;
    value = json::member(*value, name);
  }
  return value;
}

bool same_field(const json::Value* left, const json::Value* right) {
  return left == nullptr || right == nullptr ? left == right : json::equal(*left, *right);
}

void put_field(json::Value& config, std::string_view path, const json::Value* value) {
  const std::vector<std::string> names = json::tokens_of(path);
  json::Value* place = &config;
  for (const std::string& name : names) {
    if (value == nullptr && (!holds_fields(*place) || !place->get_object().contains(name))) return;
    json::Object& parent = holds_fields(*place) ? place->get_object() : place->emplace_object();
    if (value == nullptr && &name == &names.back()) {
      parent.erase(name);
      return;
    }
    place = &parent[name];
  }
  *place = value != nullptr ? *value : json::Value();
}

}  // namespace settled::api
