#include "ledger/log/sequencer.h"

#include "ledger/check.h"
#include "ledger/log/stored_tree.h"

namespace settled::ledger {

Result<Sequencer> Sequencer::resume(const Log& log) {
  const auto sizes = log.tenants();
  SETTLED_TRY(sizes);
  Sequencer sequencer;
  for (const auto [tenant, size] : *sizes) {
    auto tree = StoredTree(log, tenant, size).frontier();
    SETTLED_TRY(tree);
    const auto last = log.read(tenant, size);
    SETTLED_TRY(last);
    sequencer.tips_[tenant] = {.tree = std::move(*tree), .time = last->event().time};
    sequencer.position_ += size;
  }
  return sequencer;
}

Record Sequencer::next(Event event) {
  Tip& tip = tips_[event.tenant];
  event.seq = tip.tree.size() + 1;
  SETTLED_CHECK((event.seq == 1) == (event.type == EventType::genesis));
  if (event.time < tip.time) {
    if (event.clock == 0) event.clock = event.time;
    event.time = tip.time;
  }
  tip.time = event.time;
  return Record::make(std::move(event), ++position_, tip.tree);
}

Seq Sequencer::size(TenantId tenant) const {
  const auto found = tips_.find(tenant);
  return found == tips_.end() ? 0 : found->second.tree.size();
}

}  // namespace settled::ledger
