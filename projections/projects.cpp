#include "projections/projects.h"

#include "ledger/log/bytes.h"
#include "ledger/rules/projects.h"

namespace settled::projections {

void fold_projects(const ledger::Event& event, RowWriter& rows) {
  constexpr unsigned bits_for_changes = 20;
  for (std::size_t i = 0; i < event.changes.size(); ++i) {
    const ledger::Change& change = event.changes[i];
    if (change.action != Action::create || rules::kind_of(change.key) != rules::project_kind)
      continue;
    std::string rank;
    ledger::append_little<std::uint64_t>(rank, (event.seq << bits_for_changes) + i);
    rows.put(RowKey(event.tenant, Table::project_rank, rules::id_of(change.key)), std::move(rank));
  }
}

std::uint64_t project_rank(const View& view, std::string_view id) {
  const Row rank = view.row(Table::project_rank, id);
  return rank ? ledger::load_little<std::uint64_t>(*rank) : 0;
}

}  // namespace settled::projections
