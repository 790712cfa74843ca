#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace settled::json {

// Appends one RFC 6901 reference token, escaped, with its slash.
void append_token(std::string& pointer, std::string_view token);
void append_index(std::string& pointer, std::size_t index);

// The unescaped tokens of a pointer, or nothing if it is malformed.
std::optional<std::vector<std::string>> split_pointer(std::string_view pointer);

// A well-formed pointer as a dotted path: /changes/0/op is changes.0.op.
std::string dotted(std::string_view pointer);

}  // namespace settled::json
