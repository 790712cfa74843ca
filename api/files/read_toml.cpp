#include <fmt/format.h>
#include <re2/re2.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>

#include "api/files/formats.h"
#include "ledger/json/parse.h"

namespace settled::files {
namespace {

// toml++ quotes the file in its messages, so only these words of ours are passed on.
std::string_view toml_cause(std::string_view description) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 13> causes{{
      {"cannot redefine", "a key or a table is defined twice"},
      {"cannot insert", "an inline table cannot be added to"},
      {"leading zeroes", "a number has a leading zero; drop it, or use quotes"},
      {"not representable", "a number does not fit 64 bits; use quotes"},
      {"escape sequence", "an unknown escape; write a backslash as \\\\, or use single quotes"},
      {"parsing string", "a string is not closed, or holds a control character"},
      {"parsing literal string", "a string is not closed, or holds a control character"},
      {"parsing table header", "a malformed [table] header"},
      {"parsing inline table", "a malformed inline table; it takes one line and no last comma"},
      {"parsing array", "a malformed array"},
      {"parsing date", "a malformed date or time"},
      {"parsing time", "a malformed time; it needs seconds, or quotes"},
      {"parsing key", "expected one key = value on the line"},
  }};
  for (const auto& [theirs, ours] : causes) {
    if (description.contains(theirs)) return ours;
  }
  return "a malformed key or value; text needs quotes";
}

// toml++ follows a dotted key by recursion, however long it is.
Result<> check_key_lengths(const std::vector<std::string_view>& lines) {
  static const RE2 endless_key(R"(((?:(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*\.[ \t]*){72,})"
                               R"((?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*[=\]]))");
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (std::ranges::count(lines[i], '.') >= std::ptrdiff_t{json::max_document_depth} &&
        RE2::PartialMatch(lines[i], endless_key)) {
      return fail_at(i + 1, too_deep);
    }
  }
  return {};
}

class TomlConverter {
 public:
  explicit TomlConverter(std::string_view text) {
    for (const char byte : text) {
      if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80U) characters_ += byte;
      if (byte == '\n') line_starts_.push_back(characters_.size());
    }
  }

  Result<json::Value> convert(const toml::node& node, std::size_t depth) {
    if (depth > json::max_document_depth) return fail_at(node.source().begin.line, too_deep);
    if (const toml::table* table = node.as_table()) {
      json::Object object;
      for (const auto& [name, member] : *table) {
        auto value = convert(member, depth + 1);
        SETTLED_TRY(value);
        object.emplace(name.str(), std::move(*value));
      }
      return object;
    }
    if (const toml::array* elements = node.as_array()) {
      json::Array array;
      for (const toml::node& element : *elements) {
        auto value = convert(element, depth + 1);
        SETTLED_TRY(value);
        array.push_back(std::move(*value));
      }
      return array;
    }
    return convert_scalar(node);
  }

  std::vector<Note> take_notes() { return std::move(notes_); }

 private:
  json::Value convert_scalar(const toml::node& node) {
    if (const auto* text = node.as_string()) return boost::json::string(text->get());
    if (const auto* truth = node.as_boolean()) return truth->get();
    if (!node.is_number()) return as_written(node);
    json::Value number =
        storable_number(node.is_integer() ? fmt::to_string(node.as_integer()->get())
                                          : fmt::to_string(node.as_floating_point()->get()));
    if (!number.is_null()) return number;
    notes_.push_back({node.source().begin.line, kept_as_text});
    return as_written(node);
  }

  // Of a number, a date or a time.
  boost::json::string as_written(const toml::node& node) const {
    static const RE2 token(R"(([\w:.+-]+(?: \d\d:[\w:.+-]+)?))");
    const toml::source_position start = node.source().begin;
    re2::StringPiece rest(characters_);
    rest.remove_prefix(line_starts_.at(start.line - 1) + start.column - 1);
    std::string text;
    RE2::Consume(&rest, token, &text);
    return boost::json::string(text);
  }

  std::string characters_;  // The first byte of each, since toml++ counts columns in characters.
  std::vector<std::size_t> line_starts_{0};
  std::vector<Note> notes_;
};

}  // namespace

Result<Document> read_toml(std::string_view text) {
  const std::vector<std::string_view> lines = lines_of(text);
  SETTLED_TRY(check_key_lengths(lines));
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    if (const std::size_t line = error.source().begin.line; line > 0 && line <= lines.size()) {
      SETTLED_TRY(check_spaces(lines[line - 1], line));
    }
    return fail("Not valid TOML: {} (line {}, column {})", toml_cause(error.description()),
                error.source().begin.line, error.source().begin.column);
  }
  TomlConverter converter(text);
  auto value = converter.convert(root, 0);
  SETTLED_TRY(value);
  return Document{.value = std::move(*value), .notes = converter.take_notes()};
}

}  // namespace settled::files
