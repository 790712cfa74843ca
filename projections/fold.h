#pragma once

#include "ledger/log/event.h"
#include "projections/store/store.h"

namespace settled::projections {

// Every projection's share of one event. Never validates, reads a clock or calls out.
void fold(const ledger::Event& event, RowWriter& rows);

// Projections of another layout are thrown away and rebuilt.
inline constexpr Store::Options store_options{.layout = 5, .fold = fold};

}  // namespace settled::projections
