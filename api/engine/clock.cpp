#include "api/engine/clock.h"

#include <ctime>

#include "ledger/check.h"

namespace settled::api {
namespace {

Micros read_clock(clockid_t clock) {
  timespec now{};
  SETTLED_CHECK(clock_gettime(clock, &now) == 0);
  return (now.tv_sec * 1'000'000) + (now.tv_nsec / 1'000);
}

}  // namespace

Micros wall_time() { return read_clock(CLOCK_REALTIME); }
Micros time_since_boot() { return read_clock(CLOCK_BOOTTIME); }

}  // namespace settled::api
