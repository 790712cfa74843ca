#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

namespace settled::api {

// Tells the threads that follow the log that it has grown. The commit loop wakes at most one of
// them, and that one wakes the rest. Safe to use from any thread.
class CommitSignal {
 public:
  // Runs under this signal's lock, so it may only hand work to the follower's own thread. That work
  // must call pass_on().
  using Wake = std::move_only_function<void()>;

  // Rises after each group of events has become durable and readable.
  std::uint64_t count() const { return count_; }

  void raise();  // For the commit loop. Takes no lock while nobody waits.

  // Calls `wake` once, when count() is no longer `seen`, which may be at once. Replaces the
  // follower's earlier wait.
  void await(const void* follower, std::uint64_t seen, Wake wake);
  void cancel(const void* follower);  // Afterwards its `wake` is neither running nor to run.
  void pass_on();

 private:
  struct Waiter {
    const void* follower;
    std::uint64_t seen;
    Wake wake;
  };

  std::atomic<std::uint64_t> count_ = 0;
  std::atomic<bool> awaited_ = false;
  std::mutex mutex_;
  std::vector<Waiter> waiters_;
};

}  // namespace settled::api
