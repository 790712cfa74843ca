#include "projections/idempotency.h"

namespace settled::projections {

std::string idempotency_part(const ledger::Hash& key, const FirstAnswer& first) {
  return std::string(ledger::bytes_of(key))
      .append(ledger::bytes_of(first.arguments))
      .append(first.answer);
}

void fold_idempotency(const ledger::Event& event, RowWriter& rows) {
  const std::string_view part = event.content(PartType::idempotency);
  if (part.size() < 2 * sizeof(ledger::Hash)) return;
  rows.put(RowKey(event.tenant, Table::idempotency, part.substr(0, sizeof(ledger::Hash))),
           std::string(part.substr(sizeof(ledger::Hash))));
}

std::optional<FirstAnswer> find_first_answer(const View& view, const ledger::Hash& key) {
  const Row row = view.row(Table::idempotency, ledger::bytes_of(key));
  if (!row) return std::nullopt;
  FirstAnswer first{.answer = row->substr(sizeof(ledger::Hash))};
  row->copy(first.arguments.data(), first.arguments.size());
  return first;
}

}  // namespace settled::projections
