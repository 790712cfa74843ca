#include "api/files/schema_types.h"

#include <re2/re2.h>

#include <array>
#include <map>

namespace settled::files {
namespace {

constexpr std::array<std::pair<Types, std::string_view>, 6> named_types{{{object_type, "object"},
                                                                         {array_type, "array"},
                                                                         {string_type, "string"},
                                                                         {number_type, "number"},
                                                                         {boolean_type, "boolean"},
                                                                         {null_type, "null"}}};

Types types_named(const json::Value& names) {
  Types types = 0;
  if (const json::Array* list = names.if_array()) {
    for (const json::Value& name : *list) types |= types_named(name);
  }
  if (!names.is_string()) return types;
  for (const auto& [type, name] : named_types) {
    if (names.get_string() == name) return type;
  }
  return names.get_string() == "integer" ? number_type : any_type;
}

Types own_types(const json::Value& schema) {
  Types types = any_type;
  if (const json::Value* names = json::member(schema, "type")) types &= types_named(*names);
  if (const json::Value* only = json::member(schema, "const")) types &= type_of(*only);
  if (json::member(schema, "enum") != nullptr) {
    Types listed = 0;
    for (const json::Value& choice : json::items(schema, "enum")) listed |= type_of(choice);
    types &= listed;
  }
  return types;
}

bool name_matches(std::string_view name, std::string_view pattern) {
  thread_local std::map<std::string, RE2, std::less<>> compiled;
  return RE2::PartialMatch(
      name, compiled.try_emplace(std::string(pattern), pattern, RE2::Quiet).first->second);
}

class TypeSearch {
 public:
  explicit TypeSearch(const json::Value& root) : root_(root) {}

  Types under(const json::Value& schema, const json::Value& value,
              std::span<const std::string> path) {
    if (schema.is_bool() && !schema.get_bool()) return 0;
    if (!schema.is_object() || steps_left_ == 0) return any_type;
    --steps_left_;
    Types types = path.empty() ? own_types(schema) : inside(schema, value, path);
    if (const std::string_view ref = json::text(schema, "$ref"); ref.starts_with('#')) {
      boost::json::error_code missing;
      const json::Value* target = root_.find_pointer(ref.substr(1), missing);
      if (target != nullptr) types &= under(*target, value, path);
    }
    for (const json::Value& part : json::items(schema, "allOf")) types &= under(part, value, path);
    for (const std::string_view keyword : {"anyOf", "oneOf"}) {
      const json::Array& choices = json::items(schema, keyword);
      Types either = choices.empty() ? any_type : 0;
      for (const json::Value& choice : choices) either |= under(choice, value, path);
      types &= either;
    }
    return types;
  }

 private:
  Types inside(const json::Value& schema, const json::Value& value,
               std::span<const std::string> path) {
    if ((own_types(schema) & type_of(value)) == 0) return 0;
    const auto rest = path.subspan(1);
    if (value.is_array()) {
      const std::size_t index = std::stoul(path.front());
      const json::Array& leading = json::items(schema, "prefixItems");
      const json::Value* item =
          index < leading.size() ? &leading[index] : json::member(schema, "items");
      return item != nullptr ? under(*item, value.at(index), rest) : any_type;
    }
    Types types = any_type;
    for (const json::Value* part : schemas_of_member(schema, path.front())) {
      types &= under(*part, value.at(path.front()), rest);
    }
    return types;
  }

  static std::vector<const json::Value*> schemas_of_member(const json::Value& schema,
                                                           std::string_view name) {
    std::vector<const json::Value*> found;
    if (const json::Value* properties = json::member(schema, "properties")) {
      if (const json::Value* named = json::member(*properties, name)) found.push_back(named);
    }
    const json::Value* patterns = json::member(schema, "patternProperties");
    if (patterns != nullptr && patterns->is_object()) {
      for (const auto& each : patterns->get_object()) {
        if (name_matches(name, each.key())) found.push_back(&each.value());
      }
    }
    const json::Value* others = json::member(schema, "additionalProperties");
    if (found.empty() && others != nullptr) found.push_back(others);
    return found;
  }

  const json::Value& root_;
  std::size_t steps_left_ = 1000;  // A schema in a file of changes is unchecked, and may loop.
};

}  // namespace

Types type_of(const json::Value& value) {
  if (value.is_object()) return object_type;
  if (value.is_array()) return array_type;
  if (value.is_string()) return string_type;
  if (value.is_number()) return number_type;
  return value.is_bool() ? boolean_type : null_type;
}

json::Array type_names(Types types) {
  json::Array names;
  for (const auto& [type, name] : named_types) {
    if ((types & type) != 0) names.emplace_back(name);
  }
  return names;
}

Types types_allowed(const json::Value& schema, const json::Value& config,
                    std::span<const std::string> path) {
  return TypeSearch(schema).under(schema, config, path);
}

}  // namespace settled::files
