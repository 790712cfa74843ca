#include "api/files/yaml_scalars.h"

#include <re2/re2.h>

#include <charconv>
#include <string>

#include "api/files/formats.h"

namespace settled::files {
namespace {

PlainScalar spelt_number(std::string_view json_literal, Spelling spelling) {
  json::Value number = storable_number(json_literal);
  if (number.is_null()) spelling = Spelling::unstorable;
  return {.value = std::move(number), .spelling = spelling};
}

std::optional<PlainScalar> read_based_number(std::string_view text) {
  static const RE2 based("([-+]?)0(x[[:xdigit:]]+|o[0-7]+|b[01]+)");
  std::string sign;
  std::string digits;
  if (!RE2::FullMatch(text, based, &sign, &digits)) return std::nullopt;
  const int base = digits[0] == 'x' ? 16 : 2 + (digits[0] == 'o' ? 6 : 0);
  std::uint64_t number = 0;
  if (std::from_chars(&digits[1], digits.data() + digits.size(), number, base).ec != std::errc()) {
    return PlainScalar{.spelling = Spelling::unstorable};
  }
  return spelt_number(fmt::format("{}{}", sign == "-" ? "-" : "", number), Spelling::notation);
}

std::optional<PlainScalar> read_decimal_number(std::string_view text) {
  static const RE2 decimal(R"(([-+]?)(\d*|[1-9]\d{0,2}(?:_\d{3})+)(?:\.(\d*))?([eE][-+]?\d+)?)");
  std::string sign;
  std::string whole;
  std::string fraction;
  std::string exponent;
  if (!RE2::FullMatch(text, decimal, &sign, &whole, &fraction, &exponent)) return std::nullopt;
  if (whole.empty() && fraction.empty()) return std::nullopt;

  const bool grouped = std::erase(whole, '_') > 0;
  const bool padded = whole.size() > 1 && whole[0] == '0';
  const bool integer = !text.contains('.') && exponent.empty();
  whole.erase(0, whole.find_first_not_of('0'));
  if (padded && integer && whole.size() > 1 && whole.find_first_of("89") == std::string::npos) {
    return PlainScalar{.spelling = Spelling::leading_mark};  // Octal in YAML 1.1, decimal in 1.2.
  }
  Spelling spelling = Spelling::number;
  if (padded || sign == "+") {
    spelling = Spelling::leading_mark;
  } else if (grouped || (!exponent.empty() && !text.contains('.') && exponent[1] >= '0')) {
    spelling = Spelling::notation;  // 1234e56 may be a commit, unlike 1e-3 and 1.5e3.
  } else if (exponent.empty() && (fraction.ends_with('0') || text.ends_with('.'))) {
    spelling = Spelling::trailing_zero;
  }
  return spelt_number(fmt::format("{}{}{}{}{}", sign == "-" ? "-" : "", whole.empty() ? "0" : whole,
                                  fraction.empty() ? "" : ".", fraction, exponent),
                      spelling);
}

}  // namespace

PlainScalar read_plain_scalar(std::string_view text) {
  static const RE2 word(
      "(|~|null|Null|NULL)|(true|True|TRUE)|(false|False|FALSE)|(yes|Yes|YES|on|On|ON)|"
      R"((no|No|NO|off|Off|OFF)|([-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)))");
  re2::StringPiece null;
  re2::StringPiece truth;
  re2::StringPiece falsehood;
  re2::StringPiece on;
  re2::StringPiece off;
  if (text.empty()) return {};
  if (text.size() <= 5 && RE2::FullMatch(text, word, &null, &truth, &falsehood, &on, &off)) {
    if (!null.empty()) return {};
    if (!truth.empty() || !falsehood.empty()) return {.value = !truth.empty()};
    if (!on.empty() || !off.empty())
      return {.value = !on.empty(), .spelling = Spelling::switch_word};
    return {.spelling = Spelling::unstorable};
  }
  if (std::string_view("0123456789+-.").contains(text.front())) {
    if (auto number = read_decimal_number(text)) return std::move(*number);
    if (auto number = read_based_number(text)) return std::move(*number);
  }
  return {.value = boost::json::string(text)};
}

}  // namespace settled::files
