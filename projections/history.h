#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "projections/store/rows.h"
#include "projections/tables.h"
#include "projections/view.h"

// The index that finds events by key, kind, actor, type, channel, outcome and risk.
namespace settled::projections {

struct Term {
  Table table;
  std::string value;
};

// An event matches a filter if, for each of its clauses, it is under one of the clause's terms.
using Clause = std::vector<Term>;
using Filter = std::vector<Clause>;

std::string_view outcome_of(const ledger::Event& event);  // applied, stopped, held or decided.

void fold_history(const ledger::Event& event, RowWriter& rows);

// The newest matching event that is not after `at`; 0 if there is none.
Seq latest_match(const View& view, const Filter& filter, Seq at);

// The newest event that is not after `time`; 0 if there is none. Time never decreases within a
// tenant, so this searches the log itself.
Seq seq_at_time(const View& view, Micros time);

}  // namespace settled::projections
