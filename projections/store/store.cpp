#include "projections/store/store.h"

#include <future>
#include <mutex>
#include <shared_mutex>
#include <tuple>

#include "ledger/check.h"
#include "ledger/merged_scan.h"

namespace settled::projections {
namespace {

// What the disk answered, absences too. Valid until a tail that is on disk stops shadowing it.
struct DiskCache {
  boost::unordered_flat_map<std::string, Row, TextHash, std::equal_to<>> rows;
  std::size_t bytes = 0;
};

}  // namespace

struct Store::Layers {
  Layers(Disk opened, const Options& chosen, FoldedByTenant position)
      : disk(std::move(opened)), options(chosen), folded(std::move(position)) {}

  const Row* find_in_memory(std::string_view key) const {
    if (const Row* row = active->find(key)) return row;
    if (const Row* row = frozen->find(key)) return row;
    const auto cached = cache.rows.find(key);
    return cached == cache.rows.end() ? nullptr : &cached->second;
  }

  // The first rows of both tails from `from` on. Fewer than `count` means that there are no more.
  Tail::OrderedRows page_of_tails(std::string_view prefix, std::string_view from,
                                  std::size_t count) const {
    Tail::OrderedRows page;
    for (const Tail* tail : {active.get(), frozen.get()}) {
      auto next = tail->rows().lower_bound(from);
      for (std::size_t taken = 0;
           taken < count && next != tail->rows().end() && next->first.starts_with(prefix);
           ++taken) {
        page.insert(*next++);
      }
    }
    while (page.size() > count) page.erase(std::prev(page.end()));
    return page;
  }

  Result<> await_ingestion() {
    if (ingestion.valid()) ingested = ingestion.get();
    return ingested;
  }

  Disk disk;
  Options options;

  mutable std::shared_mutex mutex;  // Guards these five. It is never held while the disk is read.
  std::shared_ptr<Tail> active = std::make_shared<Tail>();
  std::shared_ptr<Tail> frozen = std::make_shared<Tail>();  // Serves reads until the next freeze.
  DiskCache cache;
  std::uint64_t freezes = 0;
  FoldedByTenant folded;

  Result<> ingested;
  std::future<Result<>> ingestion;
};

Store::Store(std::unique_ptr<Layers> layers) : layers_(std::move(layers)) {}
Store::Store(Store&&) noexcept = default;

Store::~Store() {
  if (layers_) std::ignore = flush();
}

Result<Store> Store::open(const std::filesystem::path& folder, const Options& options) {
  auto disk = Disk::open(folder, Disk::Access::write, options.layout);
  SETTLED_TRY(disk);
  auto folded = disk->folded();
  SETTLED_TRY(folded);
  return Store(std::make_unique<Layers>(std::move(*disk), options, std::move(*folded)));
}

Result<Row> Store::get(std::string_view key) const {
  Layers& layers = *layers_;
  std::uint64_t freezes = 0;
  {
    const std::shared_lock lock(layers.mutex);
    if (const Row* row = layers.find_in_memory(key)) return *row;
    freezes = layers.freezes;
  }
  Result<Row> row = layers.disk.get(key);
  SETTLED_TRY(row);

  DiskCache evicted;  // Freed after the lock.
  const std::unique_lock lock(layers.mutex);
  if (layers.freezes != freezes) return row;
  if (layers.cache.bytes > layers.options.cache_bytes) std::swap(evicted, layers.cache);
  layers.cache.bytes += key.size() + (*row ? (*row)->size() : 0) + entry_overhead;
  layers.cache.rows.emplace(std::string(key), *row);
  return row;
}

Result<> Store::scan(std::string_view prefix, std::string_view from, const Visitor& visit) const {
  constexpr std::size_t page_size = 128;
  for (std::string next(from);;) {
    // The tails are read before the disk, so a row on its way there cannot be missed by both.
    std::shared_lock lock(layers_->mutex);
    const Tail::OrderedRows page = layers_->page_of_tails(prefix, next, page_size);
    lock.unlock();

    const bool last_page = page.size() < page_size;
    Result<> result;
    const auto scan_disk = [&](const auto& visit_disk) {
      result = layers_->disk.scan(prefix, next, [&](std::string_view key, const Row& row) {
        return (last_page || key <= page.rbegin()->first) && visit_disk(key, row);
      });
    };
    if (!merged_scan(page, scan_disk, visit) || last_page || !result) return result;
    next = page.rbegin()->first + '\0';
  }
}

Result<Seq> Store::latest(std::string_view term, Seq at) const {
  {
    const std::shared_lock lock(layers_->mutex);
    if (const Seq seq = layers_->active->latest(term, at)) return seq;
    if (const Seq seq = layers_->frozen->latest(term, at)) return seq;
  }
  return layers_->disk.latest(term, at);
}

Folded Store::folded(TenantId tenant) const {
  const std::shared_lock lock(layers_->mutex);
  const auto found = layers_->folded.find(tenant);
  return found == layers_->folded.end() ? Folded() : found->second;
}

FoldedByTenant Store::folded() const {
  const std::shared_lock lock(layers_->mutex);
  return layers_->folded;
}

Result<> Store::fold(std::span<const ledger::Record> records) {
  Layers& layers = *layers_;
  {
    const std::unique_lock lock(layers.mutex);
    for (const ledger::Record& record : records) {
      const ledger::Event& event = record.event();
      Folded& last = layers.folded[event.tenant];
      SETTLED_CHECK(event.seq == last.seq + 1);
      layers.options.fold(event, *layers.active);
      layers.active->count_event();
      last = {event.seq, record.tag()};
    }
  }
  const bool full = layers.active->events() >= layers.options.tail_events ||
                    layers.active->bytes() >= layers.options.tail_bytes;
  return full ? freeze() : Result<>();
}

Result<> Store::freeze() {
  Layers& layers = *layers_;
  SETTLED_TRY(layers.await_ingestion());
  auto retired = std::make_shared<Tail>();
  DiskCache stale;
  {
    const std::unique_lock lock(layers.mutex);
    std::swap(retired, layers.active);
    std::swap(retired, layers.frozen);
    std::swap(stale, layers.cache);
    ++layers.freezes;
  }
  // Freeing a tail takes milliseconds, so that too is kept off the folding thread.
  layers.ingestion = std::async(std::launch::async,
                                [&layers, tail = layers.frozen, folded = layers.folded,
                                 retired = std::move(retired), stale = std::move(stale)]() mutable {
                                  retired.reset();
                                  stale = {};
                                  return layers.disk.ingest(*std::exchange(tail, nullptr), folded);
                                });
  return {};
}

Result<> Store::flush() {
  if (layers_->active->events() > 0) {
    SETTLED_TRY(freeze());
  }
  return layers_->await_ingestion();
}

const Disk& Store::disk() const { return layers_->disk; }

}  // namespace settled::projections
