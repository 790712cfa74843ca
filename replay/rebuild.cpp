#include "replay/rebuild.h"

#include "projections/fold.h"

namespace settled::replay {
namespace {

using projections::Disk;
using projections::Store;
using projections::store_options;

Result<Disk> open_disk(const std::filesystem::path& path) {
  return Disk::open(path, Disk::Access::write, store_options.layout);
}

Result<std::uint64_t> bring_up_to_date(const ledger::Log& log, Result<Disk>& disk,
                                       const Progress& progress) {
  SETTLED_TRY(disk);
  const auto sizes = log.tenants();
  SETTLED_TRY(sizes);
  return catch_up(log, *sizes, *disk, progress);
}

Result<> remove_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  if (error) return fail("cannot remove {}: {}", path.string(), error.message());
  return {};
}

}  // namespace

Result<std::uint64_t> catch_up(const ledger::Log& log, std::span<const ledger::TenantSize> sizes,
                               Disk& disk, const Progress& progress) {
  auto folded = disk.folded();
  SETTLED_TRY(folded);
  SETTLED_TRY(check_position(log, *folded));
  std::vector<Stretch> lacking;
  std::uint64_t events = 0;
  for (const auto [tenant, size] : sizes) {
    const Seq has = folded->contains(tenant) ? folded->at(tenant).seq : 0;
    lacking.push_back({tenant, has + 1, size});
    events += size - has;
  }

  const auto fold_segment = [&](const Segment& segment, const AwaitTurn& await_turn) -> Result<> {
    projections::Tail tail;
    projections::FoldedByTenant reached;
    const auto ingest = [&]() -> Result<> {
      SETTLED_TRY(await_turn());
      for (const auto& [tenant, last] : reached) (*folded)[tenant] = last;
      return disk.ingest(tail, *folded);
    };
    for (const Stretch& stretch : segment) {
      projections::Folded& last = reached[stretch.tenant];
      SETTLED_TRY(
          log.scan(stretch.tenant, stretch.first, stretch.last, [&](const ledger::Record& record) {
            store_options.fold(record.event(), tail);
            last = {record.event().seq, record.tag()};
            if (tail.bytes() < store_options.tail_bytes) return Result<>();
            Result<> ingested = ingest();
            tail = {};
            return ingested;
          }));
    }
    return ingest();
  };
  // Longer than a live tail, whose length is what a start after a crash must fold again.
  SETTLED_TRY(for_each_segment(lacking, 3 * store_options.tail_events, progress, fold_segment));
  return events;
}

Result<> check_position(const ledger::Log& log, const projections::FoldedByTenant& folded) {
  for (const auto& [tenant, last] : folded) {
    const auto record = log.read(tenant, last.seq);
    if (record && record->tag() == last.tag) continue;
    return fail("the projections were folded from an {} that this log does not hold",
                ledger::describe_event(tenant, last.seq));
  }
  return {};
}

Result<> check_nothing_lost(const ledger::Log& log, const Disk& disk) {
  const auto sizes = log.tenants();
  SETTLED_TRY(sizes);
  const auto folded = disk.folded().value_or(projections::FoldedByTenant());
  for (const auto [tenant, size] : *sizes) {
    // Every ledger has a system tenant, so its id does not show that these are this ledger's.
    if (tenant == system_tenant || !folded.contains(tenant) || folded.at(tenant).seq <= size)
      continue;
    return fail(
        "the log is cut short: it lacks events {} to {} of tenant {:08x}, which the projections "
        "have seen. To go on without them, run `settled rebuild`",
        size + 1, folded.at(tenant).seq, tenant);
  }
  return {};
}

Result<std::uint64_t> rebuild(const ledger::DataFolder& folder, const ledger::Log& log,
                              const Progress& progress) {
  const std::filesystem::path building = folder.projections() += ".new";
  SETTLED_TRY(remove_folder(building));
  Result<std::uint64_t> events;
  {
    auto disk = open_disk(building);
    events = bring_up_to_date(log, disk, progress);
  }
  SETTLED_TRY(events);
  SETTLED_TRY(remove_folder(folder.projections()));
  std::error_code error;
  std::filesystem::rename(building, folder.projections(), error);
  if (error) return fail("cannot rename {}: {}", building.string(), error.message());
  return events;
}

Result<Store> open_projections(const ledger::DataFolder& folder, const ledger::Log& log,
                               const std::function<void(const Error&)>& on_rebuild,
                               const Progress& progress) {
  {
    auto disk = open_disk(folder.projections());
    if (disk) {
      SETTLED_TRY(check_nothing_lost(log, *disk));
    }
    const auto folded = bring_up_to_date(log, disk, progress);
    if (folded) return Store::open(std::move(*disk), store_options);
    on_rebuild(folded.error());
  }
  SETTLED_TRY(rebuild(folder, log, progress));
  auto disk = open_disk(folder.projections());
  SETTLED_TRY(disk);
  return Store::open(std::move(*disk), store_options);
}

}  // namespace settled::replay
