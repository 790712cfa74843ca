#pragma once

#include <boost/json/value.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace settled::json {

// As parse() makes them, whole numbers within ±(2^53−1) are int64 and all others are doubles, so
// that == compares by JSON meaning.
using Value = boost::json::value;
using Object = boost::json::object;
using Array = boost::json::array;

// The member `name`, or nullptr if it is absent or `value` is no object.
inline const Value* member(const Value& value, std::string_view name) {
  return value.is_object() ? value.get_object().if_contains(name) : nullptr;
}

// The member `name` if it is a string, else empty.
inline std::string_view text(const Value& value, std::string_view name) {
  const Value* found = member(value, name);
  return found != nullptr && found->is_string() ? found->get_string().subview() : "";
}

// The elements of the member `name` if it is an array, else none.
inline const Array& items(const Value& value, std::string_view name) {
  static const Array none;
  const Value* found = member(value, name);
  return found != nullptr && found->is_array() ? found->get_array() : none;
}

// The same, for an array of strings.
inline std::vector<std::string> texts(const Value& value, std::string_view name) {
  std::vector<std::string> found;
  for (const Value& element : items(value, name)) found.emplace_back(element.as_string());
  return found;
}

// Whether the member `name` is `true`.
inline bool flag(const Value& value, std::string_view name) {
  const Value* found = member(value, name);
  return found != nullptr && found->is_bool() && found->get_bool();
}

}  // namespace settled::json
