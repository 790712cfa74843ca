#pragma once

#include "projections/proposals.h"

// Finds proposals by the way that they ended.
namespace settled::projections {

void fold_closed_proposals(const ledger::Event& event, RowWriter& rows);

// The newest proposal, not after `at`, that an event closed with this status; 0 if there is none.
// That event may be later than the view.
Seq latest_closed(const View& view, ProposalStatus status, Seq at);

}  // namespace settled::projections
