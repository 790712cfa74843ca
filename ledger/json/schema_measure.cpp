#include "ledger/json/schema_measure.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "ledger/json/write.h"

namespace settled::json::schema {
namespace {

// digits × 10^exponent. There are at most 17 digits, and the last is not 0.
struct Decimal {
  std::uint64_t digits = 0;
  int exponent = 0;
};

Decimal shortest_decimal(double positive) {
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.begin(), text.end(), positive, std::chars_format::scientific).ptr;
  Decimal decimal{.exponent = 1};
  const char* next = text.begin();
  for (; *next != 'e'; ++next) {
    if (*next == '.') continue;
    decimal.digits = decimal.digits * 10 + static_cast<std::uint64_t>(*next - '0');
    --decimal.exponent;
  }
  int written = 0;
  std::from_chars(next + 2, end, written);
  decimal.exponent += next[1] == '-' ? -written : written;
  return decimal;
}

std::string charged_canonical(const Value& value, Budget& budget) {
  std::string text = canonical(value);
  budget.spend(2 + text.size() / (value.is_structured() ? 4 : 16));
  return text;
}

}  // namespace

unsigned types_of(const Value& value) {
  if (value.is_string()) return bit(Type::string);
  if (value.is_object()) return bit(Type::object);
  if (value.is_array()) return bit(Type::array);
  if (value.is_bool()) return bit(Type::boolean);
  if (value.is_null()) return bit(Type::null);
  const bool whole = !value.is_double() || std::trunc(value.get_double()) == value.get_double();
  return bit(Type::number) | (whole ? bit(Type::integer) : 0);
}

std::size_t length_of(std::string_view text, Lengths lengths) {
  std::size_t code_points = 0;
  std::size_t surrogate_pairs = 0;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    code_points += (byte & 0xC0U) != 0x80 ? 1 : 0;
    surrogate_pairs += byte >= 0xF0 ? 1 : 0;
  }
  return lengths == Lengths::utf16 ? code_points + surrogate_pairs : code_points;
}

bool is_multiple(double number, double divisor) {
  if (number == 0) return true;
  const Decimal whole = shortest_decimal(std::abs(number));
  const Decimal part = shortest_decimal(divisor);
  if (whole.exponent < part.exponent) return false;
  // Powers of ten supply only twos and fives, and 64 bits cannot need more than 64 of either.
  std::uint64_t remainder = whole.digits % part.digits;
  for (int tens = std::min(whole.exponent - part.exponent, 64); tens > 0 && remainder != 0;
       --tens) {
    remainder = remainder * 10 % part.digits;
  }
  return remainder == 0;
}

bool is_among(const Value& value, const Choices& choices, Budget& budget) {
  if (value.is_string()) {
    const std::string_view text = value.get_string();
    budget.spend(text.size() / 64);
    return std::ranges::binary_search(choices.strings, text);
  }
  return !choices.others.empty() &&
         std::ranges::binary_search(choices.others, charged_canonical(value, budget));
}

std::optional<Repeat> first_repeat(const Array& array, Budget& budget) {
  if (array.size() < 2) return std::nullopt;
  // Sorted rather than hashed, so that no choice of items makes it slow.
  std::vector<std::pair<std::string, std::size_t>> sorted;
  sorted.reserve(array.size());
  for (const Value& item : array)
    sorted.emplace_back(charged_canonical(item, budget), sorted.size());
  if (!budget.spend(8 * sorted.size())) return std::nullopt;
  std::ranges::sort(sorted);

  std::optional<Repeat> first;
  for (std::size_t next = 1; next < sorted.size(); ++next) {
    const auto& [text, index] = sorted[next];
    if (text == sorted[next - 1].first && (!first || index < first->copy)) {
      first = {.original = sorted[next - 1].second, .copy = index};
    }
  }
  return first;
}

}  // namespace settled::json::schema
