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
  NameMap<Row> rows;
  NameMap<Disk::ShortList> lists;
  std::size_t bytes = 0;
};

using RowPage = std::map<std::string, Row, std::less<>>;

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
  RowPage page_of_tails(std::string_view prefix, std::string_view from, std::size_t count) const {
    RowPage page;
    for (const Tail* tail : {active.get(), frozen.get()}) {
      auto next = tail->keys().lower_bound(from);
      for (std::size_t taken = 0;
           taken < count && next != tail->keys().end() && next->starts_with(prefix);
           ++taken, ++next) {
        page.emplace(*next, *tail->find(*next));
      }
    }
    while (page.size() > count) page.erase(std::prev(page.end()));
    return page;
  }

  // Keeps what the disk answered, unless a tail was frozen since `freezes_then`.
  template <class Value>
  void remember(NameMap<Value> DiskCache::* map, std::string_view name, Value value,
                std::size_t bytes, std::uint64_t freezes_then) {
    DiskCache evicted;  // Freed after the lock.
    const std::unique_lock lock(mutex);
    if (freezes != freezes_then) return;
    if (cache.bytes > options.cache_bytes) std::swap(evicted, cache);
    cache.bytes += name.size() + bytes + entry_overhead;
    (cache.*map).emplace(Name(name), std::move(value));
  }

  // Gives `take` the newest part of the term's list that has anything up to `at`, if that is in
  // memory or short enough to be brought there. Otherwise asks the disk, by `ask`.
  template <class T, class Take>
  Result<T> read_list(std::string_view term, Seq at, const Take& take,
                      Result<T> (Disk::*ask)(std::string_view, Seq) const) {
    std::shared_lock lock(mutex);
    for (const Tail* tail : {active.get(), frozen.get()}) {
      if (const auto part = up_to(tail->list(term), at); !part.empty()) return take(part);
    }
    const auto cached = cache.lists.find(term);
    const bool known = cached != cache.lists.end();
    if (known && cached->second) return take(up_to(*cached->second, at));
    const std::uint64_t freezes_then = freezes;
    lock.unlock();

    if (known) return (disk.*ask)(term, at);
    const auto list = disk.short_list(term);
    SETTLED_TRY(list);
    remember(&DiskCache::lists, term, *list, *list ? (*list)->size() * sizeof(Seq) : 0,
             freezes_then);
    if (*list) return take(up_to(**list, at));
    return (disk.*ask)(term, at);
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

  std::size_t active_events = 0;
  Result<> ingested;
  std::future<Result<>> ingestion;
};

Store::Store(std::unique_ptr<Layers> layers) : layers_(std::move(layers)) {}
Store::Store(Store&&) noexcept = default;

Store::~Store() {
  if (layers_) std::ignore = flush();
}

Result<Store> Store::open(Disk disk, const Options& options) {
  auto folded = disk.folded();
  SETTLED_TRY(folded);
  return Store(std::make_unique<Layers>(std::move(disk), options, std::move(*folded)));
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
  if (row) layers.remember(&DiskCache::rows, key, *row, *row ? (*row)->size() : 0, freezes);
  return row;
}

Result<> Store::scan(std::string_view prefix, std::string_view from, const Visitor& visit) const {
  std::size_t page_size = 16;  // Many scans want only their first row.
  for (std::string next(from);; page_size = 128) {
    // The tails are read before the disk, so a row on its way there cannot be missed by both.
    std::shared_lock lock(layers_->mutex);
    const RowPage page = layers_->page_of_tails(prefix, next, page_size);
    lock.unlock();

    const bool last_page = page.size() < page_size;
    Result<> result;
    const auto scan_disk = [&](const auto& visit_disk) {
      result = layers_->disk.scan(prefix, next, [&](std::string_view key, const Row& row) {
        return (last_page || key <= page.rbegin()->first) && visit_disk(key, row);
      });
    };
    const auto visit_stored = [&](std::string_view key, const Row& row) {
      return !row || visit(key, row);
    };
    if (!merged_scan(page, scan_disk, visit_stored) || last_page || !result) return result;
    next = page.rbegin()->first + '\0';
  }
}

Result<Seq> Store::latest(std::string_view term, Seq at) const {
  const auto last = [](std::span<const Seq> part) { return part.empty() ? 0 : part.back(); };
  return layers_->read_list(term, at, last, &Disk::latest);
}

Result<std::vector<Seq>> Store::latest_run(std::string_view term, Seq at) const {
  const auto last_few = [](std::span<const Seq> part) {
    const auto run = part.last(std::min<std::size_t>(part.size(), 64));
    return std::vector<Seq>(run.begin(), run.end());
  };
  return layers_->read_list(term, at, last_few, &Disk::latest_run);
}

Result<std::uint64_t> Store::count(std::string_view term, Seq at) const {
  // The frozen tail may be on disk too, so the disk is asked only about what precedes the tails.
  std::uint64_t in_tails = 0;
  std::shared_lock lock(layers_->mutex);
  for (const Tail* tail : {layers_->active.get(), layers_->frozen.get()}) {
    const auto part = up_to(tail->list(term), at);
    in_tails += part.size();
    if (!part.empty()) at = part.front() - 1;
  }
  lock.unlock();
  const auto on_disk = layers_->disk.count(term, at);
  SETTLED_TRY(on_disk);
  return *on_disk + in_tails;
}

Folded Store::folded(TenantId tenant) const {
  const std::shared_lock lock(layers_->mutex);
  const auto found = layers_->folded.find(tenant);
  return found == layers_->folded.end() ? Folded() : found->second;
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

      last = {event.seq, record.tag()};
    }
  }
  layers.active_events += records.size();
  const bool full = layers.active_events >= layers.options.tail_events ||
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
  layers.active_events = 0;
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
  if (layers_->active_events > 0) {
    SETTLED_TRY(freeze());
  }
  return layers_->await_ingestion();
}

}  // namespace settled::projections
