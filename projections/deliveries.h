#pragma once

#include <string_view>

#include "projections/store/rows.h"
#include "projections/view.h"

// How far each webhook has got. It starts after the event that created it, and each delivery event
// moves it to the `through` of its body.
namespace settled::projections {

void fold_deliveries(const ledger::Event& event, RowWriter& rows);

// The last event that the webhook is done with; 0 if there is no such webhook. It is as of now,
// which may be later than the view.
Seq delivered_through(const View& view, std::string_view webhook_key);

}  // namespace settled::projections
