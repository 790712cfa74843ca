#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "projections/store/rows.h"
#include "projections/store/tail.h"

namespace settled::projections {

using FoldedByTenant = std::map<TenantId, Folded>;

// The projections' RocksDB. It is only ever written by ingesting a whole tail as one file, which
// carries the position that it brings the rows up to. Safe to use from any thread.
class Disk final : public Rows {
 public:
  enum class Access : std::uint8_t { write, inspect };

  // Writing creates the folder. `layout` numbers the meaning of the rows.
  static Result<Disk> open(const std::filesystem::path& folder, Access access,
                           std::uint32_t layout);
  Disk(Disk&&) noexcept;
  ~Disk() override;

  Result<Row> get(std::string_view key) const override;
  Result<> scan(std::string_view prefix, std::string_view from,
                const Visitor& visit) const override;
  Result<Seq> latest(std::string_view term, Seq at) const override;
  Result<std::vector<Seq>> latest_run(std::string_view term, Seq at) const override;
  Result<std::uint64_t> count(std::string_view term, Seq at) const override;

  // All that is under a term, unless that is too much to be worth keeping in memory.
  using ShortList = std::optional<std::vector<Seq>>;
  Result<ShortList> short_list(std::string_view term) const;

  Result<FoldedByTenant> folded() const;  // Fails if the rows have another layout.

  // All or nothing. One call at a time.
  Result<> ingest(const Tail& tail, const FoldedByTenant& folded);

  // The first row key or term in which the two differ, however each was divided into tails.
  Result<std::optional<std::string>> first_difference(const Disk& other) const;

 private:
  struct Database;
  explicit Disk(std::unique_ptr<Database> database);
  std::unique_ptr<Database> database_;
};

}  // namespace settled::projections
