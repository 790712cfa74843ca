#pragma once

#include <array>
#include <string_view>

namespace settled::api {

struct DocsTopic {
  std::string_view name;
  std::string_view summary;
};

inline constexpr std::array docs_topics{
    DocsTopic{"settings", "How to read, plan and apply, and the schema of each kind"},
    DocsTopic{"history", "How to read the past and prove it"},
};

}  // namespace settled::api
