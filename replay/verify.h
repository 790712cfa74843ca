#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ledger/log/data_folder.h"
#include "ledger/log/log.h"
#include "projections/store/disk.h"
#include "replay/log_check.h"
#include "replay/rebuild.h"

namespace settled::replay {

// The log and the projections of a data folder as they were at one moment, also beside a server.
struct Inspection {
  static Result<Inspection> open(const ledger::DataFolder& folder);

  ledger::Log log;
  std::optional<Result<projections::Disk>> projections;  // Absent if they were deleted.
};

struct Verified {
  std::vector<CheckedTenant> tenants;
  std::uint64_t projected_events = 0;  // How many the projections on disk cover.
};

// Checks every hash of the log, and the projections against a replay. The error names the first
// event, range or row that is wrong. Needs no private key, and writes only to a temporary folder.
Result<Verified> verify(const Inspection& inspection, const Progress& progress);

// Checks that a checkpoint kept earlier is signed by a verified tenant's key, and that the log
// extends it. Returns its size.
Result<Seq> verify_extends(const ledger::Log& log, const Verified& verified,
                           std::string_view checkpoint);

}  // namespace settled::replay
