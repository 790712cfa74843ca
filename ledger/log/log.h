#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ledger/error.h"
#include "ledger/log/data_folder.h"
#include "ledger/log/head.h"
#include "ledger/log/record.h"

namespace settled::ledger {

struct TenantSize {
  TenantId tenant;
  Seq size;
};

// The durable events of every tenant. Any number of threads may read; one appends.
class Log {
 public:
  enum class Access : std::uint8_t {
    create,
    write,    // Excludes other writers, and refuses a log that falls short of its head.
    inspect,  // Sees the log as it is now, also beside a writer and also if it is damaged.
  };

  static Result<Log> open(const DataFolder& folder, Access access);
  Log(Log&&) noexcept;
  ~Log();

  // Errors name the tenant and the event. Requires an event that was appended.
  Result<Record> read(TenantId tenant, Seq seq) const;

  // Visits the tenant's events from `first` through `last` in order, and stops at the first
  // error: the visitor's, a gap, a malformed record, or a range that RocksDB cannot read.
  using Visitor = std::function<Result<>(const Record&)>;
  Result<> scan(TenantId tenant, Seq first, Seq last, const Visitor& visit) const;

  // Every tenant that has events, by rising id.
  Result<std::vector<TenantSize>> tenants() const;

  // Fails, saying what is missing, unless the log holds the head that it was opened with.
  Result<> check_head() const;
  bool has_head() const;

  // Stores all of `group` or none, and returns once it is synced. After an error the outcome is
  // unknown: reopen. One thread at a time. Requires at least one record.
  [[nodiscard]] Result<> append(std::span<const Record> group);

  // Must succeed before a checkpoint is signed, so that no crash lets the log forget what it
  // signed.
  Result<> sync_head() const;

 private:
  struct Store;  // Keeps RocksDB out of every file that includes this one.
  explicit Log(std::unique_ptr<Store> store);
  std::unique_ptr<Store> store_;
};

// "event 7 of tenant 0badcafe", for messages.
std::string describe_event(TenantId tenant, Seq seq);

}  // namespace settled::ledger
