#pragma once

#include <atomic>
#include <functional>

#include "api/engine/errands.h"

namespace settled::api {

// The one thread that hashes passwords, and the few calls that may wait for it. So strangers can
// take at most one core and one hash's memory, and each guess sees the count of all before it.
class PasswordQueue {
 public:
  // A place in the queue, which must then be used by post(). False if there is none.
  bool reserve() {
    if (++taken_ <= places) return true;
    --taken_;
    return false;
  }

  void post(std::move_only_function<void()> work) {
    thread_.post([this, job = std::move(work)]() mutable {
      job();
      --taken_;
    });
  }

 private:
  static constexpr int places = 16;
  std::atomic<int> taken_ = 0;
  Errands thread_{1};
};

}  // namespace settled::api
