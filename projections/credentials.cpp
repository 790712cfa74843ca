#include "projections/credentials.h"

#include "ledger/rules/catalog.h"

namespace settled::projections {

void fold_credentials(const ledger::Event& event, RowWriter& rows) {
  for (const ledger::Change& change : event.changes) {
    if (change.credential == 0 || rules::kind_of(change.key) != rules::access_key_kind) continue;
    rows.put(RowKey(event.tenant, Table::credential, event.content(change.credential)),
             std::string(change.key));
  }
}

Row find_credential(const View& view, const ledger::Hash& digest) {
  return view.row(Table::credential, ledger::bytes_of(digest));
}

}  // namespace settled::projections
