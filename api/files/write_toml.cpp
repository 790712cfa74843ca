#include <re2/re2.h>

#include <algorithm>

#include "api/files/formats.h"
#include "ledger/json/pointer.h"
#include "ledger/json/write.h"
#include "ledger/rules/secrets.h"

// toml++'s own formatter would write 0.1 as 0.10000000000000001.
namespace settled::files {
namespace {

// JSON's scalars are TOML's, except that DEL needs an escape.
std::string toml_scalar(const json::Value& value) {
  static const RE2 del("\x7F");
  std::string text = json::compact(value);
  if (text.contains('\x7F')) RE2::GlobalReplace(&text, del, R"(\\u007f)");
  return text;
}

std::string toml_key(std::string_view name) {
  static const RE2 bare(R"([\w-]+)");
  return RE2::FullMatch(name, bare) ? std::string(name) : toml_scalar(boost::json::string(name));
}

void write_inline(std::string& out, const json::Value& value) {
  std::string_view separator;
  if (value.is_array()) {
    out += '[';
    for (const json::Value& element : value.get_array()) {
      out += std::exchange(separator, ", ");
      write_inline(out, element);
    }
    out += ']';
  } else if (value.is_object()) {
    out += '{';
    for (const auto& member : value.get_object()) {
      out += fmt::format("{}{} = ", std::exchange(separator, ", "), toml_key(member.key()));
      write_inline(out, member.value());
    }
    out += '}';
  } else {
    out += toml_scalar(value);
  }
}

bool takes_header(const json::Value& value) {
  if (!value.is_array()) return value.is_object() && !rules::is_mask(value);
  const json::Array& elements = value.get_array();
  return !elements.empty() && std::ranges::all_of(elements, [](const json::Value& element) {
    return element.is_object() && takes_header(element);
  });
}

void write_table(std::string& out, const std::string& prefix, const json::Object& table) {
  for (const auto& member : table) {
    if (takes_header(member.value())) continue;
    out += toml_key(member.key()) + " = ";
    write_inline(out, member.value());
    out += '\n';
  }
  for (const auto& member : table) {
    if (!takes_header(member.value())) continue;
    const std::string name = prefix + toml_key(member.key());
    if (const json::Object* inner = member.value().if_object()) {
      out += fmt::format("{}[{}]\n", out.empty() ? "" : "\n", name);
      write_table(out, name + '.', *inner);
      continue;
    }
    for (const json::Value& element : member.value().get_array()) {
      out += fmt::format("{}[[{}]]\n", out.empty() ? "" : "\n", name);
      write_table(out, name + '.', element.get_object());
    }
  }
}

std::optional<std::string> pointer_to_null(const json::Value& value) {
  if (value.is_null()) return "";
  std::string pointer;
  for (std::size_t i = 0; value.is_array() && i < value.get_array().size(); ++i) {
    if (const auto rest = pointer_to_null(value.get_array()[i])) {
      json::append_index(pointer, i);
      return pointer + *rest;
    }
  }
  if (!value.is_object()) return std::nullopt;
  for (const auto& member : value.get_object()) {
    if (const auto rest = pointer_to_null(member.value())) {
      json::append_token(pointer, member.key());
      return pointer + *rest;
    }
  }
  return std::nullopt;
}

}  // namespace

Result<std::string> write_toml(const json::Value& config) {
  if (const auto pointer = pointer_to_null(config)) {
    return fail("TOML cannot hold the null at {}; choose json or yaml", *pointer);
  }
  std::string out;
  write_table(out, "", config.as_object());
  return out.empty() ? "# {}\n" : out;
}

}  // namespace settled::files
