#include "projections/closed_proposals.h"

#include "ledger/log/bytes.h"

namespace settled::projections {
namespace {

// Scans only go forward, so the newest must sort first.
std::string closed_key(ProposalStatus status, Seq proposal) {
  std::string key(1, static_cast<char>(status));
  ledger::append_big(key, ~proposal);
  return key;
}

}  // namespace

void fold_closed_proposals(const ledger::Event& event, RowWriter& rows) {
  const bool can_close = event.type == EventType::batch || event.type == EventType::intent ||
                         event.type == EventType::decision;
  if (event.cause == 0 || !can_close || event.verdict == Verdict::approve) return;
  const std::string key = closed_key(status_after(event.verdict), event.cause);
  rows.put(RowKey(event.tenant, Table::closed_proposal, key), "");
}

Seq latest_closed(const View& view, ProposalStatus status, Seq at) {
  const std::string from = closed_key(status, at);
  Seq found = 0;
  view.scan_rows(Table::closed_proposal, from.substr(0, 1), from,
                 [&](std::string_view key, const Row& /*empty*/) {
                   found = ~ledger::load_big<Seq>(key.substr(1));
                   return false;
                 });
  return found;
}

}  // namespace settled::projections
