#include "replay/rebuild.h"

#include "projections/fold.h"

namespace settled::replay {
namespace {

using projections::Store;

Result<Store> open_current(const std::filesystem::path& path, const ledger::Log& log,
                           const Progress& progress) {
  const auto sizes = log.tenants();
  SETTLED_TRY(sizes);
  auto store = Store::open(path, projections::store_options);
  SETTLED_TRY(store);
  SETTLED_TRY(check_position(log, store->folded()));
  SETTLED_TRY(catch_up(log, *sizes, *store, progress));
  return store;
}

Result<> remove_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  if (error) return fail("cannot remove {}: {}", path.string(), error.message());
  return {};
}

}  // namespace

Result<std::uint64_t> catch_up(const ledger::Log& log, std::span<const ledger::TenantSize> sizes,
                               Store& store, const Progress& progress) {
  constexpr std::uint64_t events_per_report = 1 << 16;
  std::uint64_t total = 0;
  for (const auto [tenant, size] : sizes) total += size - store.folded(tenant).seq;

  std::uint64_t done = 0;
  for (const auto [tenant, size] : sizes) {
    SETTLED_TRY(
        log.scan(tenant, store.folded(tenant).seq + 1, size, [&](const ledger::Record& record) {
          if (++done % events_per_report == 0 && progress) progress(done, total);
          return store.fold({&record, 1});
        }));
  }
  return total;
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

Result<std::uint64_t> rebuild(const ledger::DataFolder& folder, const ledger::Log& log,
                              const Progress& progress) {
  const std::filesystem::path building = folder.projections() += ".new";
  SETTLED_TRY(remove_folder(building));
  std::uint64_t events = 0;
  {
    auto store = open_current(building, log, progress);
    SETTLED_TRY(store);
    SETTLED_TRY(store->flush());
    for (const auto& [tenant, last] : store->folded()) events += last.seq;
  }
  SETTLED_TRY(remove_folder(folder.projections()));
  std::error_code error;
  std::filesystem::rename(building, folder.projections(), error);
  if (error) return fail("cannot rename {}: {}", building.string(), error.message());
  return events;
}

Result<Store> open_projections(const ledger::DataFolder& folder, const ledger::Log& log,
                               const std::function<void(const Error&)>& on_rebuild,
                               const Progress& progress) {
  Result<Store> store = open_current(folder.projections(), log, progress);
  if (store) return store;
  on_rebuild(store.error());
  SETTLED_TRY(rebuild(folder, log, progress));
  return open_current(folder.projections(), log, progress);
}

}  // namespace settled::replay
