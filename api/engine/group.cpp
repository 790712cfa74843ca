#include "api/engine/group.h"

#include "projections/fold.h"

namespace settled::api {

void Group::append(ledger::Event event) noexcept {
  const Micros wall = wall_time();
  event.time = clock_.next(wall, time_since_boot());
  if (event.time != wall) event.clock = wall;
  const ledger::Record& record = records_.emplace_back(sequencer_.next(std::move(event)));
  bytes_ += record.bytes().size();
  projections::fold(record.event(), overlay_);
}

}  // namespace settled::api
