#pragma once

#include <span>
#include <string_view>

namespace settled::json::schema {

// One value of `x-format`.
struct Format {
  std::string_view name;
  std::string_view description;         // Completes "Expected ...".
  bool (*fits)(std::string_view text);  // In linear time.
};

std::span<const Format> formats();

}  // namespace settled::json::schema
