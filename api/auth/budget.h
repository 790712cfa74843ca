#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <tuple>

#include "api/auth/principal.h"

namespace settled::api {

// The token buckets that hold each member's agents to the tenant's `limits`. A member's agents
// share them, so that a second key buys nothing. In memory only. Safe to use from any thread.
class Budget {
 public:
  enum class Cost : std::uint8_t { request, apply };

  // Free for all but agents. `now` is any steady clock's.
  rules::Decision<> spend(const rules::State& state, const Principal& principal, Cost cost,
                          Micros now);

 private:
  struct Bucket {
    double spent = 0;
    Micros counted_at = 0;
  };

  std::mutex mutex_;
  std::map<std::tuple<TenantId, Cost, std::string>, Bucket> buckets_;
};

}  // namespace settled::api
