#include "projections/tables.h"

#include <fmt/core.h>

#include "ledger/log/bytes.h"

namespace settled::projections {

std::string describe_row(std::string_view key) {
  if (key.size() < RowKey::prefix_size) return "the position";
  const auto tenant = ledger::load_big<TenantId>(key);
  const std::string_view rest = key.substr(RowKey::prefix_size);
  switch (static_cast<Table>(key[sizeof tenant])) {
    case Table::profile:
      return fmt::format("the profile of tenant {:08x}", tenant);
    case Table::setting:
      return fmt::format("the setting {} of tenant {:08x}", rest, tenant);
    case Table::credential:
      return fmt::format("a key's digest of tenant {:08x}", tenant);
    case Table::project_rank:
      return fmt::format("the rank of the project {} of tenant {:08x}", rest, tenant);
    case Table::consequence:
    case Table::open_proposal:
    case Table::closed_proposal:
    case Table::proposed_call:
      return fmt::format("the proposals and intents of tenant {:08x}", tenant);
    case Table::member_email:
      return fmt::format("the index of addresses of tenant {:08x}", tenant);
    case Table::time_mark:
      return fmt::format("the index of times of tenant {:08x}", tenant);
    case Table::invitation:
    case Table::invitee:
    case Table::password:
    case Table::session:
    case Table::milestone:
    case Table::failures:
      return fmt::format("the sign-ins of tenant {:08x}", tenant);
    case Table::delivered:
      return fmt::format("the position of {} of tenant {:08x}", rest, tenant);
    case Table::idempotency:
      return fmt::format("an idempotency record of tenant {:08x}", tenant);
    default:
      return fmt::format("the history index for {} of tenant {:08x}", rest, tenant);
  }
}

}  // namespace settled::projections
