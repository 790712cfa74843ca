#pragma once

#include <string>
#include <vector>

#include "ledger/log/log.h"
#include "replay/segments.h"

namespace settled::replay {

struct CheckedTenant {
  TenantId id = 0;
  std::string name;
  std::string origin;
  std::string public_key;
  ledger::TreeHead tree;
};

// Hashes every envelope, part and tree node again, and checks order, time and the head.
Result<std::vector<CheckedTenant>> check_log(const ledger::Log& log, const Progress& progress);

}  // namespace settled::replay
