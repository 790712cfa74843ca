#include "api/capabilities/applied_batches.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/capabilities/wire.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/masks.h"
#include "ledger/rules/time.h"

namespace settled::api {
namespace {

using projections::View;

// A run is read in one go on a thread that has other connections to serve.
constexpr Seq most_run_events = 256;
constexpr std::size_t full_run_bytes = 256 << 10;
constexpr std::size_t kept_run_bytes = 32 << 20;

AppliedChange render_applied_change(const View& view, const ledger::Event& event,
                                    const ledger::Change& change) {
  const rules::Resource resource{.revision = event.seq,
                                 .config = change.config == 0 ? "" : event.content(change.config)};
  json::Writer out;
  out.begin_object().key("key").string(change.key).key("action").string(name_of(change.action));
  write_hash(out, "hash", resource);
  out.key("config").raw(resource.exists() ? rules::as_shown(view, change.key, resource).config
                                          : "null");
  return {std::string(change.key), out.end_object().take()};
}

void extend_run(BatchRun& run, const View& view, const ledger::Event& event) {
  run.last = event.seq;
  if (std::ranges::none_of(event.changes, &ledger::Change::alters)) return;
  AppliedBatch& batch = run.batches.emplace_back();
  batch.seq = event.seq;
  batch.cursor = format_cursor(view.profile().epoch, event.seq);
  batch.json_opening = fmt::format(R"({{"seq":{},"time":"{}","changes":[)", event.seq,
                                   rules::format_time(event.time));
  run.bytes += sizeof batch + batch.cursor.capacity() + batch.json_opening.capacity();
  for (const ledger::Change& change : event.changes) {
    if (!change.alters()) continue;
    const AppliedChange& added =
        batch.changes.emplace_back(render_applied_change(view, event, change));
    run.bytes += sizeof added + added.key.capacity() + added.json.capacity();
  }
}

// From `first` through `last`, or as far as fills a run.
Result<BatchRun> read_run(const View& view, Seq first, Seq last) {
  constexpr std::size_t bookkeeping_bytes = 200;
  BatchRun run{.first = first, .bytes = bookkeeping_bytes};
  const Result<> scanned =
      view.log().scan(view.tenant(), first, last, [&](const ledger::Record& record) -> Result<> {
        extend_run(run, view, record.event());
        if (run.bytes >= full_run_bytes) return fail("the run is full");
        return {};
      });
  // A damaged event is reported to those who have been given all that came before it.
  if (run.last == 0) return std::unexpected(scanned.error());
  return run;
}

}  // namespace

std::string format_cursor(std::uint64_t epoch, Seq seq) {
  return fmt::format("{:016x}:{}", epoch, seq);
}

std::shared_ptr<const BatchRun> AppliedBatches::run_with(const View& view, Seq seq) {
  Seq last = std::min(view.seq(), seq + most_run_events - 1);
  const Rendering rendering{
      view.tenant(), view.latest(projections::Table::kind, rules::definition_kind, view.seq())};
  {
    const std::scoped_lock lock(mutex_);
    const auto next = runs_.lower_bound({rendering, seq});
    if (next != runs_.end() && next->first.first == rendering) {
      if (next->second->first <= seq) return next->second;
      last = std::min(last, next->second->first - 1);
    }
  }
  auto run = std::make_shared<const BatchRun>(view.or_fault(read_run(view, seq, last)));
  if (view.fault()) return nullptr;
  keep(rendering, run);
  return run;
}

void AppliedBatches::keep(Rendering rendering, const std::shared_ptr<const BatchRun>& run) {
  const std::scoped_lock lock(mutex_);
  // Another thread may have read the same events meanwhile.
  if (!runs_.try_emplace({rendering, run->last}, run).second) return;
  oldest_first_.emplace_back(rendering, run->last);
  bytes_ += run->bytes;
  while (bytes_ > kept_run_bytes && oldest_first_.size() > 1) {
    bytes_ -= runs_.extract(oldest_first_.front()).mapped()->bytes;
    oldest_first_.pop_front();
  }
}

void AppliedBatches::clear() {
  const std::scoped_lock lock(mutex_);
  runs_.clear();
  oldest_first_.clear();
  bytes_ = 0;
}

}  // namespace settled::api
