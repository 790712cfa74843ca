#include "projections/projects.h"

#include <algorithm>

#include "ledger/log/bytes.h"
#include "ledger/rules/projects.h"

namespace settled::projections {

// A rank is the seq of the event that created the project, then the change's place in it.
constexpr unsigned bits_for_changes = 20;

void fold_projects(const ledger::Event& event, RowWriter& rows) {
  for (std::size_t i = 0; i < event.changes.size(); ++i) {
    const ledger::Change& change = event.changes[i];
    if (!change.alters() || change.action != Action::create ||
        rules::kind_of(change.key) != rules::project_kind)
      continue;
    std::string rank;
    ledger::append_little<std::uint64_t>(rank, (event.seq << bits_for_changes) + i);
    const RowKey key(event.tenant, Table::project_rank, rules::id_of(change.key));
    rows.put(key, std::move(rank));
    rows.post(key, event.seq);
  }
}

std::uint64_t project_rank(const View& view, std::string_view id) {
  const Row row = view.row(Table::project_rank, id);
  const std::uint64_t newest = row ? ledger::load_little<std::uint64_t>(*row) : 0;
  if (newest >> bits_for_changes <= view.seq()) return newest;

  const Seq created = view.latest(Table::project_rank, id, view.seq());
  const auto record = created == 0 ? nullptr : view.record(created);
  if (!record) return 0;
  const auto& changes = record->event().changes;
  const auto change =
      std::ranges::find(changes, rules::key_of(rules::project_kind, id), &ledger::Change::key);
  return (created << bits_for_changes) + (change - changes.begin());
}

}  // namespace settled::projections
