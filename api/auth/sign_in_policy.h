#pragma once

#include <cstddef>

#include "ledger/rules/state.h"

namespace settled::api {

inline constexpr Micros micros_per_second = 1'000'000;

// A tenant's resource `sign-in`, or its defaults.
struct SignInPolicy {
  std::size_t min_password_length = 0;
  unsigned max_failed_attempts = 0;
  Micros lockout = 0;
  Micros idle_timeout = 0;
  Micros session_life = 0;
  Micros invitation_life = 0;

  static SignInPolicy of(const rules::State& state);
};

}  // namespace settled::api
