#include "ledger/json/write.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>
#include <vector>

#include "ledger/check.h"

namespace settled::json {
namespace {

template <typename Integer>
void write_integer(std::string& out, Integer number) {
  std::array<char, 24> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

// ECMAScript's Number::toString: the shortest digits, with an exponent only outside [1e-6, 1e21).
void write_double(std::string& out, double number) {
  SETTLED_CHECK(std::isfinite(number));
  if (number < 0) out += '-';
  std::array<char, 32> buffer{};
  const std::string_view scientific(
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), std::abs(number), std::chars_format::scientific)
          .ptr);
  const std::string_view mantissa = scientific.substr(0, scientific.find('e'));
  const std::string_view fraction = mantissa.substr(std::min<std::size_t>(2, mantissa.size()));
  const bool below_one = scientific[mantissa.size() + 1] == '-';
  std::size_t exponent = 0;
  std::from_chars(scientific.begin() + mantissa.size() + 2, scientific.end(), exponent);

  if (exponent > (below_one ? 6 : 20)) {
    out.append(mantissa).append(below_one ? "e-" : "e+");
    write_integer(out, exponent);
  } else if (below_one) {
    out.append("0.").append(exponent - 1, '0').append(1, mantissa.front()).append(fraction);
  } else if (fraction.size() <= exponent) {
    out.append(1, mantissa.front()).append(fraction).append(exponent - fraction.size(), '0');
  } else {
    out.append(1, mantissa.front()).append(fraction.substr(0, exponent));
    out.append(1, '.').append(fraction.substr(exponent));
  }
}

// For each byte, the letter after the backslash that escapes it, or 0 if it stands for itself.
constexpr auto escape_letters = [] {
  std::array<char, 256> letters{};
  std::fill_n(letters.begin(), 0x20, 'u');
  letters['\b'] = 'b';
  letters['\t'] = 't';
  letters['\n'] = 'n';
  letters['\f'] = 'f';
  letters['\r'] = 'r';
  letters['"'] = '"';
  letters['\\'] = '\\';
  return letters;
}();

void write_string(std::string& out, std::string_view text) {
  constexpr std::string_view hex_digits = "0123456789abcdef";
  out += '"';
  std::size_t written = 0;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const auto byte = static_cast<unsigned char>(text[offset]);
    const char letter = escape_letters[byte];
    if (letter == 0) continue;
    out += text.substr(written, offset - written);
    written = offset + 1;
    out += {'\\', letter};
    if (letter == 'u') out += {'0', '0', hex_digits[byte / 16], hex_digits[byte % 16]};
  }
  out += text.substr(written);
  out += '"';
}

enum class Layout : std::uint8_t { canonical, compact, indented };

class TreePrinter {
 public:
  TreePrinter(std::string& out, Layout layout) : out_(out), layout_(layout) {}

  void print(const Value& value) {
    using Kind = boost::json::kind;
    switch (value.kind()) {
      case Kind::null:
        out_ += "null";
        break;
      case Kind::bool_:
        out_ += value.get_bool() ? "true" : "false";
        break;
      case Kind::int64:
        write_integer(out_, value.get_int64());
        break;
      case Kind::uint64:
        write_integer(out_, value.get_uint64());
        break;
      case Kind::double_:
        write_double(out_, value.get_double());
        break;
      case Kind::string:
        write_string(out_, value.get_string());
        break;
      case Kind::array:
        print_entries('[', value.get_array(), ']');
        break;
      case Kind::object:
        print_object(value.get_object());
        break;
    }
  }

 private:
  using Member = boost::json::key_value_pair;

  void print(const Member* entry) { print(*entry); }
  void print(const Member& entry) {
    write_string(out_, entry.key());
    out_ += ':';
    if (layout_ == Layout::indented) out_ += ' ';
    print(entry.value());
  }

  void print_object(const Object& object) {
    if (layout_ != Layout::canonical ||
        std::ranges::is_sorted(object, code_unit_less, &Member::key)) {
      print_entries('{', object, '}');
      return;
    }
    std::vector<const Member*> sorted;
    sorted.reserve(object.size());
    for (const Member& entry : object) sorted.push_back(&entry);
    std::ranges::sort(sorted, code_unit_less, &Member::key);
    print_entries('{', sorted, '}');
  }

  template <typename Entries>
  void print_entries(char opening, const Entries& entries, char closing) {
    out_ += opening;
    ++depth_;
    bool first = true;
    for (const auto& entry : entries) {
      if (!std::exchange(first, false)) out_ += ',';
      break_line();
      print(entry);
    }
    --depth_;
    if (!entries.empty()) break_line();
    out_ += closing;
  }

  void break_line() {
    if (layout_ == Layout::indented) out_.append(1, '\n').append(2 * depth_, ' ');
  }

  std::string& out_;
  Layout layout_;
  std::size_t depth_ = 0;
};

std::string printed(const Value& value, Layout layout) {
  std::string text;
  if (value.is_structured()) text.reserve(128);
  TreePrinter(text, layout).print(value);
  return text;
}

}  // namespace

std::string canonical(const Value& value) { return printed(value, Layout::canonical); }
std::string compact(const Value& value) { return printed(value, Layout::compact); }
std::string indented(const Value& value) { return printed(value, Layout::indented); }

bool code_unit_less(std::string_view left, std::string_view right) {
  const auto [in_left, in_right] = std::ranges::mismatch(left, right);
  if (in_right == right.end()) return false;
  if (in_left == left.end()) return true;
  // The orders differ in one place: U+E000 to U+FFFF (lead bytes EE and EF) come after the
  // characters that UTF-16 writes as surrogates (F0 to F4).
  const auto rank = [](unsigned char byte) {
    return byte == 0xEE || byte == 0xEF ? byte + 0x10 : byte;
  };
  return rank(*in_left) < rank(*in_right);
}

void Writer::separate() {
  if (needs_comma_) text_ += ',';
  needs_comma_ = true;
}

Writer& Writer::begin_object() {
  raw("{");
  needs_comma_ = false;
  return *this;
}

Writer& Writer::end_object() {
  text_ += '}';
  needs_comma_ = true;
  return *this;
}

Writer& Writer::begin_array() {
  raw("[");
  needs_comma_ = false;
  return *this;
}

Writer& Writer::end_array() {
  text_ += ']';
  needs_comma_ = true;
  return *this;
}

Writer& Writer::key(std::string_view name) {
  string(name);
  text_ += ':';
  needs_comma_ = false;
  return *this;
}

Writer& Writer::string(std::string_view text) {
  separate();
  write_string(text_, text);
  return *this;
}

Writer& Writer::number(std::uint64_t number) {
  separate();
  write_integer(text_, number);
  return *this;
}

Writer& Writer::boolean(bool truth) { return raw(truth ? "true" : "false"); }

Writer& Writer::null() { return raw("null"); }

Writer& Writer::value(const Value& tree) {
  separate();
  TreePrinter(text_, Layout::compact).print(tree);
  return *this;
}

Writer& Writer::raw(std::string_view json) {
  separate();
  text_ += json;
  return *this;
}

}  // namespace settled::json
