#include "projections/deliveries.h"

#include "ledger/json/parse.h"
#include "ledger/log/bytes.h"
#include "ledger/rules/webhooks.h"

namespace settled::projections {

void fold_deliveries(const ledger::Event& event, RowWriter& rows) {
  for (const ledger::Change& change : event.changes) {
    if (rules::kind_of(change.key) != rules::webhook_kind) continue;
    const RowKey key(event.tenant, Table::delivered, change.key);
    const auto move_to = [&](Seq seq) {
      std::string row;
      ledger::append_little(row, seq);
      rows.put(key, std::move(row));
    };
    if (event.type == EventType::delivery) {
      move_to(json::parse_trusted(event.content(PartType::body)).at("through").to_number<Seq>());
    } else if (change.alters() && change.action == Action::create) {
      move_to(event.seq);
    } else if (change.alters() && change.action == Action::remove) {
      rows.erase(key);
    }
  }
}

Seq delivered_through(const View& view, std::string_view webhook_key) {
  const Row row = view.row(Table::delivered, webhook_key);
  return row ? ledger::load_little<Seq>(*row) : 0;
}

}  // namespace settled::projections
