#pragma once

#include <cstddef>
#include <cstdint>

#include <memory>
#include <span>

#include "ledger/log/record.h"
#include "projections/store/disk.h"
#include "projections/store/rows.h"

namespace settled::projections {

// Where projections live. Events are folded into a tail in memory, which reads consult before the
// disk. A full tail is frozen and ingested in the background. Nothing is ever synced for its own
// sake: what a crash loses is folded again from the log. One thread folds; any number may read.
class Store final : public Rows {
 public:
  struct Options {
    std::uint32_t layout = 0;  // Raised whenever `fold` writes other rows than before.
    void (*fold)(const ledger::Event&, RowWriter&) = nullptr;
    std::size_t tail_events = 65'536;
    std::size_t tail_bytes = 48 << 20;
    std::size_t cache_bytes = 32 << 20;
  };

  static Result<Store> open(Disk disk, const Options& options);
  Store(Store&&) noexcept;
  ~Store() override;  // Flushes; a failure only makes the next start fold more.

  Result<Row> get(std::string_view key) const override;
  Result<> scan(std::string_view prefix, std::string_view from,
                const Visitor& visit) const override;
  Result<Seq> latest(std::string_view term, Seq at) const override;
  Result<std::vector<Seq>> latest_run(std::string_view term, Seq at) const override;
  Result<std::uint64_t> count(std::string_view term, Seq at) const override;

  // Every event up to this one is in the rows; later ones may be by the time they are read.
  Folded folded(TenantId tenant) const;

  // Requires each record to be its tenant's next. The records are readable afterwards even on
  // failure, which means that a full tail could not be written, so that no more should follow.
  Result<> fold(std::span<const ledger::Record> records);

  // Brings the disk up to date. From the folding thread.
  Result<> flush();

 private:
  struct Layers;
  explicit Store(std::unique_ptr<Layers> layers);
  Result<> freeze();

  std::unique_ptr<Layers> layers_;
};

}  // namespace settled::projections
