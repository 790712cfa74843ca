#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "api/engine/clock.h"
#include "ledger/log/sequencer.h"
#include "projections/store/overlay.h"
#include "projections/view.h"

namespace settled::api {

// The events that will share one synced write, while they are being decided.
class Group {
 public:
  Group(const ledger::Log& log, const projections::Rows& synced, ledger::Sequencer& sequencer,
        EventClock& clock, const ledger::Keyring& keys)
      : log_(log), keys_(keys), overlay_(synced), sequencer_(sequencer), clock_(clock) {}

  // The tenant with every event appended so far, synced or not.
  projections::View view(TenantId tenant) const {
    return {log_, overlay_, tenant, size(tenant), &keys_, &records_};
  }
  Seq size(TenantId tenant) const { return sequencer_.size(tenant); }

  Micros now() {
    return clock_.next(wall_time(), time_since_boot());
  }  // As an event would be stamped.

  // Stamps the event with the time and its tenant's next seq. It cannot be taken back, so a
  // failure midway ends the process.
  void append(ledger::Event event) noexcept;

  std::span<const ledger::Record> records() const { return records_; }
  std::size_t bytes() const { return bytes_; }

 private:
  const ledger::Log& log_;
  const ledger::Keyring& keys_;
  projections::Overlay overlay_;
  ledger::Sequencer& sequencer_;
  EventClock& clock_;
  std::vector<ledger::Record> records_;
  std::size_t bytes_ = 0;
};

}  // namespace settled::api
