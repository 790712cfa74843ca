#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/auth/principal.h"
#include "api/capabilities/answer.h"
#include "api/capabilities/applied_batches.h"
#include "api/engine/engine.h"

namespace settled::api {

class Watches;

// One caller's place in their tenant's log. It queues nothing, so one that is not advanced costs
// nothing, and misses nothing either. One thread at a time.
class Watch {
 public:
  using KeyFilter = std::function<bool(std::string_view key)>;

  // A batch, and those of its changes that the caller wants and may read: at least one.
  struct Sighting {
    const std::shared_ptr<const BatchRun>& owner;  // A copy keeps the batch and its changes alive.
    const AppliedBatch& batch;
    std::span<const AppliedChange* const> changes;
  };
  using Visitor = std::function<bool(const Sighting&)>;

  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  // Checks the key as of now, then visits the next batches in order, until `visit` returns false or
  // a bounded amount of work is done. After a refusal the watch is over.
  rules::Decision<> advance(const Visitor& visit);

  bool is_behind() const { return position_ < newest_; }  // As of the last advance().
  Seq position() const { return position_; }              // The last event visited or passed over.
  std::string cursor() const { return format_cursor(epoch_, position_); }
  const Trace& trace() const { return trace_; }

 private:
  friend class Watches;
  Watch(Watches& watches, Principal principal, Trace trace, KeyFilter wants, std::uint64_t epoch,
        Seq position);

  rules::Decision<> check_key(const projections::View& now);
  void visit_batches(const projections::View& now, const Visitor& visit);

  Watches& watches_;
  Principal principal_;
  Trace trace_;
  KeyFilter wants_;
  std::uint64_t epoch_;
  Seq position_;
  Seq newest_ = 0;  // Also the event at which principal_ was last authenticated.
};

// Opens watches and bounds their number. Must outlive them. Safe to use from any thread.
class Watches {
 public:
  using Opened = rules::Decision<std::unique_ptr<Watch>>;

  Watches(Engine& engine, std::size_t most_open) : engine_(engine), most_open_(most_open) {}

  // Follows the kinds, or all if there are none, after the cursor, or from now if it is empty.
  Opened follow_kinds(Principal principal, Trace trace, std::vector<std::string> kinds,
                      std::string_view after);

  // Follows the keys that `wants` accepts, from now.
  Opened follow_keys(Principal principal, Trace trace, Watch::KeyFilter wants);

  // Whether a resource can exist under the key, and the caller may read it now.
  rules::Decision<bool> may_follow(const Principal& principal, const Trace& trace,
                                   std::string_view key) const;

 private:
  friend class Watch;

  Opened open(const projections::View& now, Principal principal, Trace trace,
              Watch::KeyFilter wants, std::string_view after);
  rules::Decision<> take_place(TenantId tenant);
  void leave_place(TenantId tenant);

  Engine& engine_;
  AppliedBatches batches_;
  std::size_t most_open_;

  std::mutex mutex_;
  std::size_t open_ = 0;
  std::map<TenantId, std::size_t> open_by_tenant_;
};

}  // namespace settled::api
