#pragma once

#include <rocksdb/db.h>

#include <memory>
#include <string>

#include "ledger/check.h"
#include "ledger/log/bytes.h"
#include "ledger/log/data_folder.h"
#include "ledger/log/event.h"

namespace settled::testing {

// A closed log's RocksDB, opened behind the ledger's back.
class RawLog {
 public:
  explicit RawLog(const ledger::DataFolder& folder) {
    rocksdb::Options options;
    options.disable_auto_compactions = true;
    rocksdb::DB* db = nullptr;
    SETTLED_CHECK(rocksdb::DB::Open(options, folder.ledger(), &db).ok());
    db_.reset(db);
  }

  std::string get(TenantId tenant, Seq seq) const {
    std::string bytes;
    SETTLED_CHECK(db_->Get({}, key(tenant, seq), &bytes).ok());
    return bytes;
  }
  void put(TenantId tenant, Seq seq, std::string_view bytes) {
    SETTLED_CHECK(db_->Put({}, key(tenant, seq), bytes).ok());
  }
  void erase(TenantId tenant, Seq seq) { SETTLED_CHECK(db_->Delete({}, key(tenant, seq)).ok()); }

  void compact() { SETTLED_CHECK(db_->CompactRange({}, nullptr, nullptr).ok()); }

  // Starts a new write-ahead log, and retires the old one in the background.
  void begin_flush() {
    rocksdb::FlushOptions options;
    options.wait = false;
    SETTLED_CHECK(db_->Flush(options).ok());
  }

 private:
  static std::string key(TenantId tenant, Seq seq) {
    std::string bytes;
    ledger::append_big(bytes, tenant);
    ledger::append_big(bytes, seq);
    return bytes;
  }

  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace settled::testing
