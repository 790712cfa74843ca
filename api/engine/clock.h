#pragma once

#include <algorithm>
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
    const Micros boot = wall - since_boot;
    if (!latest_boot_ || boot <= *latest_boot_ + day) {
      boot_ = boot;
      latest_boot_ = std::max(boot, latest_boot_.value_or(boot));
    }
    return boot_ + since_boot;
  }

 private:
  // When the machine started, by the last reading that was believed and by the latest of them. A
  // leap counts from the latest, so that mending a clock that fell behind is none.
  Micros boot_ = 0;
  std::optional<Micros> latest_boot_;
};

}  // namespace settled::api
