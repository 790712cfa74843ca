#include "api/files/infer_schema.h"

#include <deque>
#include <map>
#include <memory>
#include <unordered_map>

#include "api/files/field_names.h"
#include "ledger/json/pointer.h"
#include "ledger/rules/secrets.h"

namespace settled::files {
namespace {

// All that the files hold at one path.
struct Field {
  Types certain = 0;
  Types read_as_typed = 0;  // The types of doubts that have them by default.
  Types read_as_text =
      0;  // The types that the other doubts, and versions, may have instead of text.
  bool sealed = false;
  bool is_measure = false;  // A number under a secret's name.
  bool described = false;   // Whether the schema goes on to its members and elements.
  std::map<std::string, Field, std::less<>> members;
  std::unique_ptr<Field> elements;

  // Certain values decide for the doubts beside them: `no` beside `true`, or beside `se`.
  Types types() const {
    if ((certain & string_type) != 0) return certain & ~null_type;
    // Other numbers do not make one of 010, nor of the version 1.10.
    Types open = read_as_text & ~(certain & boolean_type);
    if (sealed) open |= certain & number_type;  // The next password may have letters.
    const Types all = certain | read_as_typed | open | (open != 0 ? string_type : 0);
    return all & ~null_type;
  }
};

class FieldSurvey {
 public:
  FieldSurvey(const Document& document, SwitchWords words) : words_(words) {
    for (const Doubt& doubt : document.doubts) {
      doubts_[&document.value.at_pointer(doubt.pointer)] = &doubt;
    }
  }

  // `name` is the nearest one above the value.
  void add(Field& field, const json::Value& value, std::string_view name, bool is_member) const {
    if (rules::is_mask(value)) {
      field.sealed = true;
      return;
    }
    const Types type = add_type(field, value, name);
    if (type == null_type || type == boolean_type) return;
    if (is_member && names_a_secret(name)) {
      (type == number_type && names_a_measure(name) ? field.is_measure : field.sealed) = true;
    } else if (type == string_type) {
      field.sealed = field.sealed || (is_member && names_a_secret_text(name)) ||
                     rules::secret_in_text(value.get_string());
    } else if (type == array_type) {
      for (const json::Value& element : value.get_array()) {
        if (!field.elements) field.elements = std::make_unique<Field>();
        add(*field.elements, element, name, false);
      }
    } else if (type == object_type) {
      add_members(field, value.get_object());
    }
  }

  void add_members(Field& field, const json::Object& object) const {
    for (const auto& member : object) {
      if (is_unfit_to_show(member.key())) {
        field.sealed = true;
      } else {
        add(field.members[member.key()], member.value(), member.key(), true);
      }
    }
  }

 private:
  Types add_type(Field& field, const json::Value& value, std::string_view name) const {
    const auto found = doubts_.find(&value);
    if (found == doubts_.end() || found->second->spelling == Spelling::number) {
      const Types type = found == doubts_.end() ? type_of(value) : number_type;
      field.certain |= type;
      // After 3.9 may come 3.10, and after 1.25, 1.25.1.
      const bool has_minor = found != doubts_.end() && found->second->typed.is_double() &&
                             found->second->typed.get_double() > 1;
      if (type == number_type && (names_a_version(name) || (has_minor && !names_a_quantity(name))))
        field.read_as_text |= number_type;
      return type;
    }
    const Doubt& doubt = *found->second;
    const Types typed = doubt.spelling == Spelling::switch_word ? boolean_type : number_type;
    const bool is_text = is_text_by_default(doubt, name, words_);
    (is_text ? field.read_as_text : field.read_as_typed) |= typed;
    return is_text ? string_type : typed;
  }

  SwitchWords words_;
  std::unordered_map<const json::Value*, const Doubt*> doubts_;
};

// Level by level, for as long as the schema stays far below the server's limits and short enough
// for an agent to read. Returns whether every field found room.
bool choose_described(Field& root) {
  constexpr std::size_t deepest = 24;  // Each level takes two of a definition's 64.
  constexpr std::size_t bytes_per_field = 32;
  std::size_t bytes_left = 64 << 10;
  bool whole = true;
  for (std::deque<std::pair<Field*, std::size_t>> queue{{&root, 0}}; !queue.empty();
       queue.pop_front()) {
    const auto [field, depth] = queue.front();
    std::size_t bytes = field->elements ? bytes_per_field : 0;
    for (const auto& [name, member] : field->members) bytes += name.size() + bytes_per_field;
    if (bytes == 0 || (field->sealed && field != &root)) continue;
    field->described = bytes <= bytes_left && depth < deepest;
    whole = whole && field->described;
    if (!field->described) continue;
    bytes_left -= bytes;
    for (auto& [name, member] : field->members) queue.emplace_back(&member, depth + 1);
    if (field->elements) queue.emplace_back(field->elements.get(), depth + 1);
  }
  return whole;
}

std::string member_path(std::string path, std::string_view name) {
  json::append_token(path, name);
  return path;
}

json::Object describe_field(const Field& field, const std::string& path,
                            std::vector<InferredField>& fields) {
  json::Object schema;
  const Types types = field.types();
  if (path.empty()) {
    schema["type"] = "object";
  } else {
    fields.push_back({.path = path, .types = type_names(types)});
    if (types != 0) schema["type"] = type_names(types | null_type);
  }
  if (field.is_measure && !field.sealed && (types & ~boolean_type) == number_type) {
    schema["x-secret"] = false;
  }
  if (!field.described) return schema;
  json::Object properties;
  for (const auto& [name, member] : field.members) {
    properties[name] = describe_field(member, member_path(path, name), fields);
  }
  if (!properties.empty()) schema["properties"] = std::move(properties);
  if (field.elements) schema["items"] = describe_field(*field.elements, path + "/*", fields);
  return schema;
}

// A measure is sealed too if the schema does not reach it.
void list_sealed(const Field& field, const std::string& path, bool in_schema,
                 std::vector<std::string>& sealed) {
  if (!path.empty() && (field.sealed || (field.is_measure && !in_schema))) {
    sealed.push_back(path);
    return;
  }
  for (const auto& [name, member] : field.members) {
    list_sealed(member, member_path(path, name), field.described, sealed);
  }
  if (field.elements) list_sealed(*field.elements, path + "/*", field.described, sealed);
}

}  // namespace

InferredSchema infer_schema(std::span<const Document* const> documents, SwitchWords words) {
  Field root;
  for (const Document* document : documents) {
    FieldSurvey(*document, words).add_members(root, document->value.get_object());
  }
  InferredSchema inferred{.partial = !choose_described(root)};
  inferred.schema = describe_field(root, "", inferred.fields);
  list_sealed(root, "", true, inferred.sealed);
  return inferred;
}

}  // namespace settled::files
