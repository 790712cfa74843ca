#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>
#include <thread>

#include "ledger/error.h"
#include "ledger/log/crypto.h"
#include "ledger/log/event.h"

namespace settled::ledger {

// The newest event known to be synced. It is kept outside RocksDB, so that a log that has lost
// its end, or was swapped for an older copy, cannot pass for whole.
struct Head {
  Position position = 0;
  TenantId tenant = 0;
  Seq seq = 0;
  Hash leaf{};
};

// Nothing if the file does not exist or was never written.
Result<std::optional<Head>> read_head(const std::filesystem::path& path);

// Keeps the head file current, and syncs it once a second and when it closes.
class HeadFile {
 public:
  static Result<std::unique_ptr<HeadFile>> open(const std::filesystem::path& path);
  HeadFile(const HeadFile&) = delete;
  HeadFile& operator=(const HeadFile&) = delete;
  ~HeadFile();

  Result<> write(const Head& head);  // From one thread.
  Result<> sync();                   // From any thread.

 private:
  explicit HeadFile(int descriptor);

  int descriptor_;
  std::atomic<Position> written_ = 0;
  std::atomic<Position> synced_ = 0;
  std::jthread syncer_;
};

}  // namespace settled::ledger
