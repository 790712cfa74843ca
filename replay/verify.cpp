#include "replay/verify.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <future>
#include <set>
#include <system_error>

#include "ledger/log/checkpoint.h"
#include "ledger/log/stored_tree.h"
#include "projections/fold.h"
#include "projections/tables.h"

namespace settled::replay {
namespace {

using projections::Disk;

std::set<std::filesystem::path> write_ahead_logs(const ledger::DataFolder& folder) {
  std::set<std::filesystem::path> logs;
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder.ledger(), error), end; file != end;
       file.increment(error)) {
    if (file->path().extension() == ".log") logs.insert(file->path());
  }
  return logs;
}

Result<Inspection> open_once(const ledger::DataFolder& folder) {
  // The projections are opened first: beside a server, the log can then only be ahead of them.
  std::optional<Result<Disk>> disk;
  std::error_code ignored;
  if (std::filesystem::exists(folder.projections(), ignored)) {
    disk.emplace(
        Disk::open(folder.projections(), Disk::Access::inspect, projections::store_options.layout));
  }
  auto log = ledger::Log::open(folder, ledger::Log::Access::inspect);
  SETTLED_TRY(log);
  return Inspection{std::move(*log), std::move(disk)};
}

Result<std::uint64_t> compare_with_replay(const ledger::Log& log, const Disk& stored,
                                          const std::filesystem::path& scratch) {
  const auto folded = stored.folded();
  SETTLED_TRY(folded);
  SETTLED_TRY(check_position(log, *folded));
  std::vector<ledger::TenantSize> sizes;
  for (const auto& [tenant, last] : *folded) sizes.push_back({tenant, last.seq});

  auto replayed = Disk::open(scratch, Disk::Access::write, projections::store_options.layout);
  SETTLED_TRY(replayed);
  auto events = catch_up(log, sizes, *replayed, nullptr);
  SETTLED_TRY(events);

  const auto difference = stored.first_difference(*replayed);
  SETTLED_TRY(difference);
  if (*difference) {
    return fail("the projections differ from a replay in {}",
                projections::describe_row(**difference));
  }
  return events;
}

Result<std::uint64_t> check_projections(const Inspection& inspection) {
  if (!inspection.projections) return 0;
  const Result<Disk>& stored = *inspection.projections;
  SETTLED_TRY(stored);
  std::error_code error;
  std::string scratch = std::filesystem::temp_directory_path(error) / "settled-verify-XXXXXX";
  if (error || mkdtemp(scratch.data()) == nullptr) {
    return fail("cannot make a temporary folder to replay into: {}",
                error ? error.message() : std::generic_category().message(errno));
  }
  auto events = compare_with_replay(inspection.log, *stored, scratch);
  std::filesystem::remove_all(scratch, error);
  return events;
}

}  // namespace

Result<Inspection> Inspection::open(const ledger::DataFolder& folder) {
  // A running server can retire a file between its being listed and its being opened. That is
  // over in a moment; damage is not. RocksDB does not miss a retired write-ahead log: it opens
  // with a gap where those events were.
  constexpr int attempts = 5;
  for (int attempt = 1;; ++attempt) {
    const auto listed = write_ahead_logs(folder);
    Result<Inspection> opened = open_once(folder);
    const bool none_retired = std::ranges::includes(write_ahead_logs(folder), listed);
    const bool whole = opened && none_retired && opened->log.check_head() &&
                       (!opened->projections || opened->projections->has_value());
    if (whole || attempt == attempts) return opened;
  }
}

Result<Verified> verify(const Inspection& inspection, const Progress& progress) {
  auto projected = std::async(std::launch::async, check_projections, std::cref(inspection));
  auto tenants = check_log(inspection.log, progress);
  const Result<std::uint64_t> projected_events = projected.get();
  SETTLED_TRY(tenants);
  if (inspection.projections && *inspection.projections) {
    SETTLED_TRY(check_nothing_lost(inspection.log, **inspection.projections));
  }
  if (!projected_events) {
    return fail("{}. The log is sound, so `settled rebuild` mends this",
                projected_events.error().message);
  }
  return Verified{std::move(*tenants), *projected_events};
}

Result<Seq> verify_extends(const ledger::Log& log, const Verified& verified,
                           std::string_view checkpoint) {
  for (const CheckedTenant& tenant : verified.tenants) {
    if (!checkpoint.contains(tenant.origin)) continue;
    const auto kept =
        ledger::open_checkpoint(checkpoint, ledger::verifier_key(tenant.origin, tenant.public_key));
    SETTLED_TRY(kept);
    if (kept->size > tenant.tree.size) {
      return fail(
          "events {} to {} of tenant {:08x} are missing: the checkpoint was signed over them",
          tenant.tree.size + 1, kept->size, tenant.id);
    }
    const auto then = ledger::StoredTree(log, tenant.id, kept->size).frontier();
    SETTLED_TRY(then);
    if (then->root() == kept->root) return kept->size;
    return fail(
        "the first {} events of tenant {:08x} are not those that the checkpoint was signed over",
        kept->size, tenant.id);
  }
  if (!checkpoint.contains("\u2014 "))
    return fail("that file holds no checkpoint; save the answer of get_checkpoint");
  return fail("the checkpoint's origin is that of no tenant in this ledger");
}

}  // namespace settled::replay
