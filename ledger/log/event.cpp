#include "ledger/log/event.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "ledger/check.h"

namespace settled::ledger {

PartNumber Event::add_part(PartType part_type, std::string_view content) {
  SETTLED_CHECK(parts.size() < std::numeric_limits<PartNumber>::max());
  parts.push_back({.type = part_type, .content = content});
  return static_cast<PartNumber>(parts.size());
}

void Event::add_secret(std::string_view ciphertext, std::string_view wrapped_key) {
  add_part(PartType::secret, ciphertext);
  parts.back().wrapped_key = wrapped_key;
}

std::string_view Event::content(PartType part_type) const {
  const auto found = std::ranges::find(parts, part_type, &Part::type);
  return found == parts.end() ? "" : found->content;
}

bool Event::stopped() const {
  return std::ranges::find(changes, Outcome::failed, &Change::outcome) != changes.end();
}

Risk Event::risk() const {
  Risk highest = Risk::low;
  for (const Change& change : changes) highest = std::max(highest, change.risk);
  return highest;
}

std::string origin(TenantId tenant, std::uint64_t epoch) {
  return fmt::format("settled/{:08x}/{:016x}", tenant, epoch);
}

}  // namespace settled::ledger
