#pragma once

#include <optional>

#include "ledger/log/event.h"

namespace settled::api {

Micros wall_time();
Micros time_since_boot();  // Counts suspension too, and nobody can set it.

// The time for events. Since event time never decreases, following one wild reading would misdate
// all later history, so a forward leap of over a day is not followed until the server restarts.
class EventClock {
 public:
  Micros next(Micros wall, Micros since_boot) {
    constexpr Micros day = 86'400'000'000;
    if (!boot_ || wall - since_boot <= *boot_ + day) boot_ = wall - since_boot;
    return *boot_ + since_boot;
  }

 private:
  std::optional<Micros> boot_;  // By the last reading that was believed.
};

}  // namespace settled::api
