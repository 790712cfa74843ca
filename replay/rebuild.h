#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "ledger/log/log.h"
#include "projections/store/store.h"
#include "replay/segments.h"

namespace settled::replay {

// Folds each tenant's events that `disk` lacks, up to the given size. Returns how many.
Result<std::uint64_t> catch_up(const ledger::Log& log, std::span<const ledger::TenantSize> sizes,
                               projections::Disk& disk, const Progress& progress);

// Fails unless each position is an event of this log.
Result<> check_position(const ledger::Log& log, const projections::FoldedByTenant& folded);

// Fails if the projections have seen later events of one of the log's tenants than the log has.
// They are then the last witness of a loss, and must not be rebuilt unasked.
Result<> check_nothing_lost(const ledger::Log& log, const projections::Disk& disk);

// Builds the projections anew beside the old ones, which they replace only once they are whole.
// Requires the log to be open for writing, and the projections closed. Returns the events folded.
Result<std::uint64_t> rebuild(const ledger::DataFolder& folder, const ledger::Log& log,
                              const Progress& progress);

// Opens the projections and brings them up to the log. Those that cannot be opened, or do not
// come from this log, are rebuilt, and `on_rebuild` is told why.
Result<projections::Store> open_projections(const ledger::DataFolder& folder,
                                            const ledger::Log& log,
                                            const std::function<void(const Error&)>& on_rebuild,
                                            const Progress& progress);

}  // namespace settled::replay
