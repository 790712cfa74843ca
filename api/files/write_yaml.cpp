#include <re2/re2.h>

#include "api/files/formats.h"
#include "ledger/json/write.h"

namespace settled::files {
namespace {

// Unquoted only if every version of YAML reads it as this text.
std::string yaml_string(std::string_view text) {
  static const RE2 plain(R"([\pL_/](?:[\pL\d_./@ -]|:[\w/])*)");
  static const RE2 reserved("(?i)y|n|yes|no|on|off|true|false|null");
  if (RE2::FullMatch(text, plain) && !text.ends_with(' ') && !RE2::FullMatch(text, reserved)) {
    return std::string(text);
  }
  // JSON's strings are YAML's, except that these need an escape.
  static const RE2 unprintable(R"(([\x7F-\x9F\x{2028}\x{2029}\x{FEFF}\x{FFFE}\x{FFFF}]))");
  const std::string quoted = json::compact(boost::json::string(text));
  std::string escaped;
  re2::StringPiece rest(quoted);
  const char* copied = quoted.data();
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, unprintable, &found);) {
    unsigned code = static_cast<unsigned char>(found[0]) & (found.size() == 1 ? 0x7FU : 0x1FU);
    for (const unsigned char byte : found.substr(1)) code = (code << 6U) | (byte & 0x3FU);
    escaped.append(copied, found.data()).append(fmt::format("\\u{:04x}", code));
    copied = rest.data();
  }
  return escaped.append(copied, quoted.data() + quoted.size());
}

bool takes_lines(const json::Value& value) {
  return (value.is_object() && !value.get_object().empty()) ||
         (value.is_array() && !value.get_array().empty());
}

// Continues the current line, whose text so far is `indent` wide.
void write_yaml_node(std::string& out, const json::Value& value, std::size_t indent) {
  constexpr std::size_t longest_implicit_key = 1000;
  if (!takes_lines(value)) {
    out += value.is_string() ? yaml_string(value.get_string()) : json::compact(value);
    out += '\n';
    return;
  }
  std::size_t margin = 0;
  if (value.is_array()) {
    for (const json::Value& element : value.get_array()) {
      out.append(std::exchange(margin, indent), ' ').append("- ");
      write_yaml_node(out, element, indent + 2);
    }
    return;
  }
  for (const auto& member : value.get_object()) {
    std::string key = yaml_string(member.key());
    if (key.size() > longest_implicit_key) key = fmt::format("? {}\n{:{}}", key, "", indent);
    out.append(std::exchange(margin, indent), ' ').append(key).append(":");
    takes_lines(member.value()) ? out.append("\n").append(indent + 2, ' ') : out.append(" ");
    write_yaml_node(out, member.value(), indent + 2);
  }
}

}  // namespace

std::string write_yaml(const json::Value& config) {
  std::string out;
  write_yaml_node(out, config, 0);
  return out;
}

}  // namespace settled::files
