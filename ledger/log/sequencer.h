#pragma once

#include <unordered_map>

#include "ledger/error.h"
#include "ledger/log/log.h"
#include "ledger/log/merkle.h"
#include "ledger/log/record.h"

namespace settled::ledger {

// Turns events into the records that come next in a log. Every record that it makes must be
// appended, in order; if an append fails, the sequencer is of no further use. One thread.
class Sequencer {
 public:
  static Result<Sequencer> resume(const Log& log);

  // Gives the event its seq and position, and holds its time at that of the event before it if
  // the clock went back. A tenant's first event must be its genesis.
  Record next(Event event);

  Seq size(TenantId tenant) const;

 private:
  struct Tip {
    Frontier tree;
    Micros time = 0;
  };

  std::unordered_map<TenantId, Tip> tips_;
  Position position_ = 0;
};

}  // namespace settled::ledger
