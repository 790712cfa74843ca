#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ledger/json/value.h"

namespace settled::json {

// RFC 8785: compact, members in UTF-16 code unit order, numbers as ECMAScript prints them.
std::string canonical(const Value& value);

// The same numbers and escapes, with members in their own order: compact, or indented for people.
std::string compact(const Value& value);
std::string indented(const Value& value);

// Orders UTF-8 names by their UTF-16 code units.
bool code_unit_less(std::string_view left, std::string_view right);

// Builds compact JSON text without a tree, and places the commas. Strings must be valid UTF-8.
class Writer {
 public:
  Writer() { text_.reserve(256); }

  Writer& begin_object();
  Writer& end_object();
  Writer& begin_array();
  Writer& end_array();
  Writer& key(std::string_view name);
  Writer& string(std::string_view text);
  Writer& number(std::uint64_t number);
  Writer& boolean(bool truth);
  Writer& null();
  Writer& value(const Value& tree);
  Writer& raw(std::string_view json);  // One value that is JSON text already.

  std::size_t size() const { return text_.size(); }
  std::string take() { return std::move(text_); }

 private:
  void separate();

  std::string text_;
  bool needs_comma_ = false;
};

}  // namespace settled::json
