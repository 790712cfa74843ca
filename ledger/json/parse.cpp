#include "ledger/json/parse.h"

#include <fmt/format.h>
#include <boost/json/basic_parser_impl.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "ledger/check.h"
#include "ledger/json/pointer.h"

namespace settled::json {
namespace {

using ErrorCode = boost::json::error_code;

constexpr std::int64_t max_safe_integer = (std::int64_t{1} << 53) - 1;
constexpr double first_written_with_exponent = 1e21;

// settled's own documents may wrap a config more deeply than a request does.
constexpr std::size_t max_trusted_depth = 2 * max_document_depth;

// The number that a well-formed literal stands for, or nothing if it cannot be stored.
std::optional<Value> storable_number(std::string_view literal) {
  double number = 0;
  if (std::from_chars(literal.begin(), literal.end(), number).ec != std::errc()) {
    return std::nullopt;
  }
  if (std::abs(number) <= static_cast<double>(max_safe_integer)) {
    const auto whole = static_cast<std::int64_t>(number);
    return static_cast<double>(whole) == number ? Value(whole) : Value(number);
  }
  const bool plain_digits = literal.find_first_of(".eE") == std::string_view::npos;
  if (plain_digits || std::abs(number) < first_written_with_exponent) return std::nullopt;
  return Value(number);
}

enum class OnFault : std::uint8_t { stop, stand_in };
enum class Fault : std::uint8_t { none, duplicate_key, unsafe_number };

// basic_parser's handler. It builds each value in its final place: a container does not grow while
// one inside it is open, so the pointers in `open_` stay good.
class TreeBuilder {
 public:
  static constexpr std::size_t max_object_size = Object::max_size();
  static constexpr std::size_t max_array_size = Array::max_size();
  static constexpr std::size_t max_key_size = boost::json::string::max_size();
  static constexpr std::size_t max_string_size = boost::json::string::max_size();

  explicit TreeBuilder(OnFault on_fault) : on_fault_(on_fault) {}

  Value take() { return std::move(root_); }
  Fault fault() const { return fault_; }

  // Where the value being read belongs. Within a member's name, that is the enclosing object.
  std::string pointer() const {
    std::string path;
    for (std::size_t level = 0; level < depth_; ++level) {
      const bool innermost = level + 1 == depth_;
      if (const Array* array = open_[level]->if_array()) {
        append_index(path, array->size() - (innermost ? 0 : 1));
      } else if (!innermost) {
        append_token(path, std::prev(open_[level]->get_object().end())->key());
      } else if (member_ != nullptr) {
        append_token(path, member_->key());
      }
    }
    return path;
  }

  bool on_object_begin(ErrorCode& /*error*/) { return open(Object()); }
  bool on_array_begin(ErrorCode& /*error*/) { return open(Array()); }
  bool on_object_end(std::size_t /*size*/, ErrorCode& /*error*/) { return close(); }
  bool on_array_end(std::size_t /*size*/, ErrorCode& /*error*/) { return close(); }

  bool on_key_part(std::string_view part, std::size_t size, ErrorCode& error) {
    return on_string_part(part, size, error);
  }
  bool on_key(std::string_view last, std::size_t /*size*/, ErrorCode& error) {
    Object& object = open_[depth_ - 1]->get_object();
    if (object.empty()) object.reserve(first_capacity);
    const auto [member, is_new] = object.emplace(joined(last), nullptr);
    member_ = member;
    parts_.clear();
    return is_new || survives(Fault::duplicate_key, error);
  }

  bool on_string_part(std::string_view part, std::size_t /*size*/, ErrorCode& /*error*/) {
    parts_ += part;
    return true;
  }
  bool on_string(std::string_view last, std::size_t /*size*/, ErrorCode& /*error*/) {
    next_place().emplace_string() = joined(last);
    parts_.clear();
    return true;
  }

  bool on_int64(std::int64_t number, std::string_view literal, ErrorCode& error) {
    if (number < -max_safe_integer || number > max_safe_integer) return put_number(literal, error);
    next_place() = number;
    return true;
  }
  bool on_uint64(std::uint64_t /*number*/, std::string_view literal, ErrorCode& error) {
    return put_number(literal, error);
  }
  // Boost's own reading of a double is not always the nearest one.
  bool on_double(double /*number*/, std::string_view literal, ErrorCode& error) {
    return put_number(literal, error);
  }
  bool on_bool(bool truth, ErrorCode& /*error*/) {
    next_place() = truth;
    return true;
  }
  bool on_null(ErrorCode& /*error*/) {
    next_place() = nullptr;
    return true;
  }

  // The text comes in one piece, so a number has parts only when the text ends inside it.
  static bool on_number_part(std::string_view /*part*/, ErrorCode& /*error*/) { return true; }
  static bool on_document_begin(ErrorCode& /*error*/) { return true; }
  static bool on_document_end(ErrorCode& /*error*/) { return true; }
  static bool on_comment_part(std::string_view /*part*/, ErrorCode& /*error*/) { return true; }
  static bool on_comment(std::string_view /*last*/, ErrorCode& /*error*/) { return true; }

 private:
  // Most containers fit; growing from one would reallocate for each of the first four entries.
  static constexpr std::size_t first_capacity = 4;

  Value& next_place() {
    if (depth_ == 0) return root_;
    if (member_ != nullptr) return std::exchange(member_, nullptr)->value();
    Array& array = open_[depth_ - 1]->get_array();
    if (array.empty()) array.reserve(first_capacity);
    return array.emplace_back(nullptr);
  }

  bool open(Value container) {
    Value& place = next_place();
    place = std::move(container);
    open_[depth_++] = &place;
    return true;
  }

  bool close() {
    --depth_;
    return true;
  }

  std::string_view joined(std::string_view last) {
    return parts_.empty() ? last : std::string_view(parts_ += last);
  }

  bool put_number(std::string_view literal, ErrorCode& error) {
    std::optional<Value> number = storable_number(literal);
    if (!number && !survives(Fault::unsafe_number, error)) return false;
    next_place() = std::move(number).value_or(nullptr);
    return true;
  }

  bool survives(Fault fault, ErrorCode& error) {
    if (on_fault_ == OnFault::stand_in) return true;
    fault_ = fault;
    error = boost::json::error::syntax;
    return false;
  }

  OnFault on_fault_;
  Fault fault_ = Fault::none;
  Value root_;
  std::array<Value*, max_trusted_depth> open_{};
  std::size_t depth_ = 0;
  boost::json::key_value_pair* member_ = nullptr;  // Named, and waiting for its value.
  std::string parts_;                              // Of a string with escapes.
};

// Where a pass over the text ended early, and why.
struct Halt {
  ErrorCode error;
  Fault fault;
  std::size_t offset;
  std::string pointer;
};

std::expected<Value, Halt> build_tree(std::string_view text, std::size_t max_depth,
                                      OnFault on_fault) {
  boost::json::parse_options options;
  options.max_depth = max_depth;
  boost::json::basic_parser<TreeBuilder> parser(options, on_fault);
  ErrorCode error;
  const std::size_t read = parser.write_some(false, text.data(), text.size(), error);
  if (!error && read < text.size()) error = boost::json::error::extra_data;
  TreeBuilder& builder = parser.handler();
  if (!error) return builder.take();
  return std::unexpected(Halt{error, builder.fault(), read, builder.pointer()});
}

// The code unit of the \u escape at `offset`, or 0 if there is none.
unsigned escaped_unit(std::string_view text, std::size_t offset) {
  if (offset + 6 > text.size() || text.substr(offset, 2) != "\\u") return 0;
  const std::string_view digits = text.substr(offset + 2, 4);
  unsigned unit = 0;
  return std::from_chars(digits.begin(), digits.end(), unit, 16).ptr == digits.end() ? unit : 0;
}

// Makes a lone surrogate's escape at `offset` that of U+FFFD. Returns the escape's length.
std::size_t mend_escape(std::string& text, std::size_t offset) {
  const unsigned unit = escaped_unit(text, offset);
  if (unit < 0xD800 || unit > 0xDFFF) return 2;
  const unsigned next = escaped_unit(text, offset + 6);
  if (unit < 0xDC00 && next >= 0xDC00 && next <= 0xDFFF) return 12;
  text.replace(offset, 6, "\\uFFFD");
  return 6;
}

// Makes an exponent after the `e` at `offset` fit an int. Returns its length with the `e`.
std::size_t mend_exponent(std::string& text, std::size_t offset) {
  constexpr std::string_view largest = "999999999";
  std::size_t first = offset + 1;
  if (text[first] == '+' || text[first] == '-') ++first;
  while (text[first] == '0') ++first;
  const std::size_t end = std::min(text.find_first_not_of("0123456789", first), text.size());
  if (end - first > largest.size()) {
    text.replace(first, end - first, fmt::format("{:0>{}}", largest, end - first));
  }
  return end - offset;
}

// Boost takes lone surrogates and huge exponents for bad syntax. This is `original` without them,
// with every other byte in its place.
std::string mended(std::string_view original) {
  std::string text(original);
  bool in_string = false;
  for (std::size_t offset = 0; offset < text.size();) {
    const char byte = text[offset];
    if (byte == '"') in_string = !in_string;
    if (in_string && byte == '\\') {
      offset += mend_escape(text, offset);
    } else if (!in_string && (byte == 'e' || byte == 'E')) {
      offset += mend_exponent(text, offset);
    } else {
      ++offset;
    }
  }
  return text;
}

std::string located(std::string_view cause, std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto begins_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80; };
  return fmt::format("{} (line {}, column {})", cause, std::ranges::count(before, '\n') + 1,
                     std::ranges::count_if(line, begins_character) + 1);
}

// Names the usual ways in which people and models leave JSON.
std::string_view likely_cause(std::string_view text, std::size_t offset) {
  const std::string_view rest = text.substr(std::min(offset, text.size()));
  const std::size_t last = text.substr(0, offset).find_last_not_of(" \t\r\n");
  const bool after_comma = last != std::string_view::npos && text[last] == ',';
  if (after_comma && (rest.starts_with('}') || rest.starts_with(']')))
    return "Not valid JSON: a comma may not come last";
  if (rest.starts_with('/') || rest.starts_with('#')) return "Not valid JSON: it has no comments";
  if (rest.starts_with('\'')) return "Not valid JSON: strings take double quotes";
  if (rest.starts_with('`')) return "Not valid JSON: remove the Markdown fence";
  if (rest.starts_with('\0') ||
      (!rest.empty() && static_cast<unsigned char>(rest.front()) >= 0x80)) {
    return "Not valid JSON in UTF-8";
  }
  return "Not valid JSON";
}

ParseError unreadable(std::string_view text, Halt halt) {
  if (halt.error == boost::json::error::too_deep) {
    const std::string cause = fmt::format("Nested more than {} levels deep; a config may have {}",
                                          max_document_depth, max_config_depth);
    return {"too_deep", located(cause, text, halt.offset), std::move(halt.pointer)};
  }
  std::string_view cause = likely_cause(text, halt.offset);
  if (halt.error == boost::json::error::incomplete) cause = "The JSON ends too early";
  if (halt.error == boost::json::error::extra_data) cause = "More text follows the JSON value";
  return {"invalid_json", located(cause, text, halt.offset)};
}

// A second, forgiving pass tells a fault in a readable document from an unreadable document.
ParseError diagnose(std::string_view text, Halt halt) {
  auto outline = build_tree(mended(text), max_document_depth, OnFault::stand_in);
  if (!outline) return unreadable(text, std::move(outline.error()));

  std::string_view code = "unstorable_text";
  std::string_view cause = "A \\u escape is half of a surrogate pair, which is not text";
  if (halt.fault == Fault::duplicate_key) {
    code = "duplicate_key";
    cause = "An object names the same member twice";
  } else if (halt.fault == Fault::unsafe_number ||
             halt.error == boost::json::error::exponent_overflow) {
    code = "unsafe_number";
    cause =
        "A number is outside the range of a double, or whole and beyond ±9007199254740991; "
        "send it as a string";
  }
  return {code, located(cause, text, halt.offset), std::move(halt.pointer), std::move(*outline)};
}

}  // namespace

std::expected<Value, ParseError> parse(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  auto tree = build_tree(text, max_document_depth, OnFault::stop);
  if (!tree) return std::unexpected(diagnose(text, std::move(tree.error())));
  return std::move(*tree);
}

Value parse_trusted(std::string_view text) {
  auto tree = build_tree(text, max_trusted_depth, OnFault::stop);
  SETTLED_CHECK(tree.has_value());
  return std::move(*tree);
}

}  // namespace settled::json
