#pragma once

#include "projections/store/rows.h"
#include "projections/view.h"

// Finds events by time, which never decreases within a tenant. Every few events' time is a row, so
// that a search reads the log only for its last steps.
namespace settled::projections {

void fold_times(const ledger::Event& event, RowWriter& rows);

// The newest event that is not after `time`; 0 if there is none.
Seq seq_at_time(const View& view, Micros time);

}  // namespace settled::projections
