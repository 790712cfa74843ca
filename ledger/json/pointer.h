#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/json/value.h"

namespace settled::json {

// Appends one RFC 6901 reference token, escaped, with its slash.
void append_token(std::string& pointer, std::string_view token);
void append_index(std::string& pointer, std::size_t index);

// The unescaped tokens of a pointer, or nothing if it is malformed.
std::optional<std::vector<std::string>> split_pointer(std::string_view pointer);

std::vector<std::string> tokens_of(std::string_view well_formed_pointer);

// A well-formed pointer as a dotted path: /changes/0/op is changes.0.op.
std::string dotted(std::string_view pointer);

// One step of a pointer, in which an index has no sign or leading zero. nullptr if there is no
// such child, or no parent.
const Value* child(const Value* parent, std::string_view token);

// nullptr if nothing is there. Requires a well-formed pointer.
Value* find(Value& root, std::string_view pointer);

struct Place {
  std::string pointer;
  bool in_array = false;  // At any depth.
};
enum class Walk : std::uint8_t { descend, pass };

// Visits values in document order, each before its children. The visitor may replace the value.
void walk(Value& root, const std::function<Walk(Value&, const Place&)>& visit);

}  // namespace settled::json
