#include "replay/segments.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace settled::replay {
namespace {

std::vector<Segment> cut_into_segments(std::span<const Stretch> stretches, std::uint64_t length) {
  std::vector<Segment> segments;
  std::uint64_t room = 0;
  for (const Stretch& stretch : stretches) {
    for (Seq first = stretch.first; first <= stretch.last;) {
      if (room == 0) {
        segments.emplace_back();
        room = length;
      }
      const std::uint64_t taken = std::min(room, stretch.last - first + 1);
      segments.back().push_back({stretch.tenant, first, first + taken - 1});
      first += taken;
      room -= taken;
    }
  }
  return segments;
}

}  // namespace

Result<> for_each_segment(std::span<const Stretch> stretches, std::uint64_t longest,
                          const Progress& progress, const SegmentWork& work) {
  std::uint64_t total = 0;
  for (const Stretch& stretch : stretches) total += stretch.last + 1 - stretch.first;

  // One more than the cores, since one is often waiting; but each may hold a whole tail in memory.
  const std::uint64_t threads =
      total <= longest ? 1 : std::min(std::thread::hardware_concurrency() + 1, 6U);
  // All threads get the same number of equal segments, so that they finish together.
  const std::uint64_t count = ((total / (longest * threads)) + 1) * threads;
  const std::uint64_t length = (total / count) + 1;
  const std::vector<Segment> segments = cut_into_segments(stretches, length);

  std::mutex mutex;
  std::condition_variable advanced;
  std::size_t begun = 0;
  std::size_t done = 0;
  Result<> result;
  const auto take_segments = [&] {
    std::unique_lock lock(mutex);
    while (result && begun < segments.size()) {
      const std::size_t index = begun++;
      const auto has_turn = [&] { return done == index; };
      lock.unlock();
      Result<> worked = work(segments[index], [&] {
        std::unique_lock waiting(mutex);
        advanced.wait(waiting, has_turn);
        return result;
      });
      lock.lock();
      advanced.wait(lock, has_turn);
      if (result) result = std::move(worked);
      ++done;
      if (result && progress && done < segments.size()) progress(done * length, total);
      advanced.notify_all();
    }
  };

  {
    std::vector<std::jthread> others;
    while (others.size() + 1 < threads) others.emplace_back(take_segments);
    take_segments();
  }
  return result;
}

}  // namespace settled::replay
