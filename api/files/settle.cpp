#include "api/files/settle.h"

#include <re2/re2.h>

#include <algorithm>

#include "api/files/field_names.h"
#include "api/files/formats.h"
#include "ledger/json/pointer.h"

namespace settled::files {
namespace {

constexpr std::string_view zeros_dropped =
    "A value such as 1.10 is read as a number, 1.1. Quote it if it is a version.";

std::string_view note_on_text(Spelling spelling) {
  switch (spelling) {
    case Spelling::switch_word:
      return "An unquoted yes, no, on or off is kept as text. Write true or false for a boolean, "
             "or quote it.";
    case Spelling::leading_mark:
      return "A value such as 010 or +47 is kept as text. Write 10 or 0o10 for a number, or "
             "quote it.";
    case Spelling::unstorable:
      return kept_as_text;
    default:
      return "A version or a secret such as 1.10 or 1e3 is kept as text. Quote it.";
  }
}

std::string_view note_on_typed(const Doubt& doubt, bool schema_decided) {
  switch (doubt.spelling) {
    case Spelling::trailing_zero: {
      // A schema that was inferred from 1.9 says `number`, and is wrong about 1.10.
      const bool like_version = doubt.typed.is_double() && doubt.typed.get_double() > 1;
      return like_version || !schema_decided ? zeros_dropped : "";
    }
    case Spelling::notation:
      return schema_decided ? ""
                            : "A value such as 0x1F, 0o17, 1_000 or 1e3 is read as a number. "
                              "Quote it if it is text.";
    case Spelling::leading_mark:
      return "A value such as 09 or +47 is read as a decimal number, as the schema wants one.";
    default:
      return "";
  }
}

// 1.10 and 22.10, unlike 0.50 and 2.0. Text loses nothing, where a number would.
bool is_like_version(std::string_view text) {
  static const RE2 version(R"([1-9]\d*\.[1-9]\d*0)");
  return RE2::FullMatch(text, version);
}

struct DoubtPlace {
  json::Value* value;
  std::string_view field;
};

DoubtPlace find_place(json::Value& root, std::span<const std::string> path) {
  DoubtPlace place{.value = &root};
  for (const std::string& token : path) {
    if (place.value->is_object()) place.field = token;
    place.value = place.value->is_object() ? &place.value->get_object().at(token)
                                           : &place.value->get_array().at(std::stoul(token));
  }
  return place;
}

}  // namespace

bool is_text_by_default(const Doubt& doubt, std::string_view field, SwitchWords words) {
  switch (doubt.spelling) {
    case Spelling::number:
      return false;
    case Spelling::switch_word:
      return words == SwitchWords::text || names_a_secret(field);
    case Spelling::trailing_zero:
      if (is_like_version(doubt.text) && !names_a_quantity(field)) return true;
      [[fallthrough]];
    case Spelling::notation:
      return names_a_version(field) || (names_a_secret(field) && !names_a_measure(field));
    default:
      return true;
  }
}

Result<> settle(Document& document, const TypesAt& allowed, SwitchWords words,
                SchemaOrigin origin) {
  for (const Doubt& doubt : document.doubts) {
    const std::vector<std::string> path = json::split_pointer(doubt.pointer).value();
    const DoubtPlace place = find_place(document.value, path);
    const Types typed = doubt.spelling == Spelling::switch_word ? boolean_type : number_type;
    const Types possible = allowed(path) & (string_type | typed);
    if (possible == string_type) continue;

    std::string_view note;
    if (possible != typed && is_text_by_default(doubt, place.field, words)) {
      note = note_on_text(doubt.spelling);
    } else if (doubt.typed.is_null()) {
      return fail_at(doubt.line,
                     doubt.spelling == Spelling::unstorable
                         ? "The schema wants a number, and JSON has none that is infinite, NaN, "
                           "or whole and beyond 2^53"
                         : "The schema wants a number, and one such as 010 is 8 in YAML 1.1 and "
                           "10 in 1.2; write 0o10 or 10");
    } else {
      *place.value = doubt.typed;
      note = note_on_typed(doubt, possible == typed && origin == SchemaOrigin::stored);
    }
    if (!note.empty()) document.notes.push_back({doubt.line, note});
  }
  document.doubts.clear();
  return {};
}

Result<> settle(Document& document, const json::Value& schema, SwitchWords words,
                SchemaOrigin origin) {
  const auto allowed = [&](std::span<const std::string> path) {
    return types_allowed(schema, document.value, path);
  };
  return settle(document, TypesAt(allowed), words, origin);
}

}  // namespace settled::files
