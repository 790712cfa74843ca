#include "ledger/json/schema_pattern.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>
#include <cstdint>
#include <utility>

namespace settled::json::schema {
namespace {

constexpr std::size_t max_pattern_bytes = 4096;
constexpr std::int64_t max_pattern_memory = std::int64_t{2} << 20;

// RE2's name for what ECMAScript calls `name` in \p{name}.
std::string_view unicode_class(std::string_view name) {
  using Names = std::pair<std::string_view, std::string_view>;
  constexpr std::array categories{Names{"Letter", "L"},
                                  Names{"Uppercase_Letter", "Lu"},
                                  Names{"Lowercase_Letter", "Ll"},
                                  Names{"Mark", "M"},
                                  Names{"Number", "N"},
                                  Names{"Decimal_Number", "Nd"},
                                  Names{"Punctuation", "P"},
                                  Names{"Symbol", "S"},
                                  Names{"Separator", "Z"},
                                  Names{"Control", "Cc"}};
  for (const auto& [long_name, short_name] : categories) {
    if (name == long_name) return short_name;
  }
  return name;
}

std::string in_re2_syntax(std::string_view source) {
  static const RE2 surrogate_pair(
      R"(\\u([dD][89abAB][[:xdigit:]]{2})\\u([dD][c-fC-F][[:xdigit:]]{2}))");
  static const RE2 code_point(R"(\\u(?:([[:xdigit:]]{4})|\{([[:xdigit:]]{1,6})\}))");
  static const RE2 property(R"((\\[pP])\{(?:Script=|sc=|General_Category=|gc=)?(\w+)\})");

  std::string translated;
  re2::StringPiece rest(source.data(), source.size());
  while (!rest.empty()) {
    unsigned high = 0;
    unsigned low = 0;
    std::string first;
    std::string second;
    if (rest[0] != '\\') {
      translated += rest[0];
      rest.remove_prefix(1);
    } else if (RE2::Consume(&rest, surrogate_pair, RE2::Hex(&high), RE2::Hex(&low))) {
      translated += fmt::format("\\x{{{:X}}}", 0x10000 + ((high - 0xD800) << 10U) + (low - 0xDC00));
    } else if (RE2::Consume(&rest, code_point, &first, &second)) {
      translated += fmt::format("\\x{{{}{}}}", first, second);
    } else if (RE2::Consume(&rest, property, &first, &second)) {
      translated += fmt::format("{}{{{}}}", first, unicode_class(second));
    } else {
      const re2::StringPiece escape = rest.substr(0, 2);
      translated.append(escape.data(), escape.size());
      rest.remove_prefix(escape.size());
    }
  }
  return translated;
}

}  // namespace

Pattern::Pattern(std::string_view source, std::shared_ptr<const RE2> program)
    : source_(source),
      program_(std::move(program)),
      instructions_(static_cast<std::size_t>(program_->ProgramSize())) {}

std::expected<Pattern, std::string> Pattern::compile(std::string_view source) {
  if (source.size() > max_pattern_bytes) {
    return std::unexpected(fmt::format("longer than {} bytes", max_pattern_bytes));
  }
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_capture(true);
  options.set_max_mem(max_pattern_memory);
  auto program = std::make_shared<const RE2>(in_re2_syntax(source), options);
  // After its colon, RE2's message quotes the pattern.
  if (!program->ok())
    return std::unexpected(program->error().substr(0, program->error().find(':')));
  return Pattern(source, std::move(program));
}

bool Pattern::found_in(std::string_view text) const {
  return program_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

}  // namespace settled::json::schema
