#include "projections/history.h"

#include <algorithm>

namespace settled::projections {

std::string_view outcome_of(const ledger::Event& event) {
  if (event.type == EventType::proposal) return "held";
  if (event.type == EventType::decision) return "decided";
  return event.stopped() || event.step == SignInStep::failed ? "stopped" : "applied";
}

void fold_history(const ledger::Event& event, RowWriter& rows) {
  const auto post = [&](Table table, std::string_view value) {
    if (!value.empty()) rows.post(RowKey(event.tenant, table, value), event.seq);
  };
  post(Table::type, name_of(event.type));
  post(Table::via, name_of(event.via));
  if (event.type != EventType::intent) post(Table::outcome, outcome_of(event));

  post(Table::risk, name_of(event.risk()));
  if (!event.actor.foreign_tenant) {
    post(Table::actor, event.actor.member);
    post(Table::actor, event.actor.credential);
  }
  for (const ledger::Change& change : event.changes) {
    post(Table::kind, rules::kind_of(change.key));
    if (!change.alters()) post(Table::mentions, change.key);  // The rest are under `revisions`.
  }
}

Seq latest_match(const View& view, const Filter& filter, Seq at) {
  // Each clause in turn lowers the candidate, until all have agreed on it.
  for (std::size_t agreed = 0, next = 0; agreed < filter.size() && at > 0; ++next) {
    Seq found = 0;
    for (const Term& term : filter[next % filter.size()]) {
      found = std::max(found, view.latest(term.table, term.value, at));
    }
    agreed = found == at ? agreed + 1 : 1;
    at = found;
  }
  return at;
}

Seq seq_at_time(const View& view, Micros time) {
  Seq low = 0;
  Seq high = view.seq();
  while (low < high) {
    const Seq middle = high - (high - low) / 2;
    const auto record = view.record(middle);
    if (record && record->event().time <= time) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

}  // namespace settled::projections
