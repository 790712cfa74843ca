#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

namespace settled {

// The words that users see for an enum's values, in the order of the values, which start at 0.
// Each such enum specialises this.
template <class Enum>
inline constexpr std::array<std::string_view, 0> names{};

template <class... Words>
constexpr std::array<std::string_view, sizeof...(Words)> words(Words... each) {
  return {each...};
}

template <class Enum>
constexpr bool is_known(Enum value) {
  return std::to_underlying(value) < names<Enum>.size();
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names<Enum>.at(std::to_underlying(value));
}

template <class Enum>
constexpr std::optional<Enum> named(std::string_view name) {
  const auto found = std::ranges::find(names<Enum>, name);
  if (found == names<Enum>.end()) return std::nullopt;
  return static_cast<Enum>(found - names<Enum>.begin());
}

// For a name that a schema has checked already, or that may be absent.
template <class Enum>
constexpr Enum named_or(std::string_view name, Enum absent) {
  return named<Enum>(name).value_or(absent);
}

}  // namespace settled
