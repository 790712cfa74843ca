#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/log/record.h"
#include "ledger/memo.h"
#include "projections/store/rows.h"

namespace settled::projections {

// The last event of a tenant that was folded. The tag tells this log's event from another's.
struct Folded {
  Seq seq = 0;
  ledger::LeafTag tag = 0;
};

// The folds of a run of events, in memory. Not synchronised.
class Tail final : public RowWriter {
 public:
  using OrderedRows = std::map<std::string, Row, std::less<>>;
  using Lists = boost::unordered_flat_map<std::string, std::vector<Seq>, TextHash, std::equal_to<>>;

  void put(std::string_view key, std::string value) override;
  void post(std::string_view term, Seq seq) override;
  void count_event() { ++events_; }

  const Row* find(std::string_view key) const;
  Seq latest(std::string_view term, Seq at) const;

  const OrderedRows& rows() const { return rows_; }
  const Lists& lists() const { return lists_; }
  std::size_t events() const { return events_; }
  std::size_t bytes() const { return bytes_; }  // An estimate of the memory in use.

 private:
  OrderedRows rows_;
  boost::unordered_flat_map<std::string_view, Row*, TextHash> rows_by_hash_;
  Lists lists_;
  std::size_t events_ = 0;
  std::size_t bytes_ = 0;
};

// Roughly what a container and the allocator add to one entry.
inline constexpr std::size_t entry_overhead = 160;

}  // namespace settled::projections
