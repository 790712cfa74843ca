#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ledger/error.h"
#include "ledger/log/event.h"

// Spreads a pass over the log across the cores. Neither a fold nor a check needs the result of an
// earlier one, only the events themselves.
namespace settled::replay {

// Told now and then how many of all the events are done. One call at a time, from any thread.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

// Consecutive events of one tenant. Empty if first > last.
struct Stretch {
  TenantId tenant;
  Seq first;
  Seq last;
};
using Segment = std::vector<Stretch>;

// Waits until every earlier segment is done, and fails if one of them did. From then on, the
// caller runs alone with respect to all others that have waited.
using AwaitTurn = std::function<Result<>()>;
using SegmentWork = std::function<Result<>(const Segment&, const AwaitTurn&)>;

// Cuts the stretches into segments of up to `longest` events, and works on a few at once. The error
// is that of the first segment, in order, that fails.
Result<> for_each_segment(std::span<const Stretch> stretches, std::uint64_t longest,
                          const Progress& progress, const SegmentWork& work);

}  // namespace settled::replay
