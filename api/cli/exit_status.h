#pragma once

#include <cstdint>

namespace settled::api {

enum class ExitStatus : std::uint8_t {
  done = 0,
  refused = 1,  // Also a check that failed.
  wrong_usage = 2,
  unreachable = 3,  // Also a data folder that cannot be opened.
  held = 4,         // For approval.
  differs = 5,      // Under --exit-code.
};

}  // namespace settled::api
