#include "api/engine/commit_signal.h"

namespace settled::api {

void CommitSignal::raise() {
  ++count_;
  if (!awaited_) return;
  const std::scoped_lock lock(mutex_);
  if (!waiters_.empty()) {
    waiters_.back().wake();
    waiters_.pop_back();
  }
  awaited_ = !waiters_.empty();
}

void CommitSignal::await(const void* follower, std::uint64_t seen, Wake wake) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(waiters_, [&](const Waiter& waiter) { return waiter.follower == follower; });
  // raise() writes the count and then reads the flag. With the opposite order here, one of the two
  // always sees the other.
  awaited_ = true;
  if (count_ != seen) return wake();
  waiters_.push_back({follower, seen, std::move(wake)});
}

void CommitSignal::cancel(const void* follower) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(waiters_, [&](const Waiter& waiter) { return waiter.follower == follower; });
  awaited_ = !waiters_.empty();
}

void CommitSignal::pass_on() {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t now = count_;
  for (Waiter& waiter : waiters_) {
    if (waiter.seen != now) waiter.wake();
  }
  std::erase_if(waiters_, [&](const Waiter& waiter) { return waiter.seen != now; });
  awaited_ = !waiters_.empty();
}

}  // namespace settled::api
