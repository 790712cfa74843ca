#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "projections/view.h"

// The log as watchers are shown it. Nothing here depends on who is watching.
namespace settled::api {

struct AppliedChange {
  std::string key;
  std::string json;  // {key, action, hash, config}
};

// An event of any type that altered something, with only the changes that did.
struct AppliedBatch {
  Seq seq = 0;
  std::string cursor;
  std::string json_opening;  // {"seq":…,"time":…,"changes":[
  std::vector<AppliedChange> changes;
};

// The applied batches among the events `first` through `last`, in order.
struct BatchRun {
  Seq first = 0;
  Seq last = 0;
  std::vector<AppliedBatch> batches;
  std::size_t bytes = 0;  // Of memory, roughly.
};

std::string format_cursor(std::uint64_t epoch, Seq seq);

// The runs that were read last, so that many watchers share one reading and rendering of an event.
// Safe to use from any thread.
class AppliedBatches {
 public:
  // A run that holds the event `seq`, and may go on beyond view.seq(). Requires 1 <= seq <=
  // view.seq(). nullptr only after a fault of the view.
  std::shared_ptr<const BatchRun> run_with(const projections::View& view, Seq seq);

  void clear();

 private:
  // A tenant, and its last event about a kind: today's kinds decide what is masked.
  using Rendering = std::pair<TenantId, Seq>;
  using RunEnd = std::pair<Rendering, Seq>;

  void keep(Rendering rendering, const std::shared_ptr<const BatchRun>& run);

  std::mutex mutex_;  // Never held while the log is read.
  std::map<RunEnd, std::shared_ptr<const BatchRun>> runs_;
  std::deque<RunEnd> oldest_first_;
  std::size_t bytes_ = 0;
};

}  // namespace settled::api
