#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/log/record.h"
#include "projections/store/name_map.h"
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
  using Keys = std::set<std::string, std::less<>>;
  using Lists = NameMap<std::vector<Seq>>;

  void put(std::string_view key, std::string value) override;
  void erase(std::string_view key) override;  // Leaves a null row, which hides older ones.
  void post(std::string_view term, Seq seq) override { append(term, seq); }
  void post_listed(std::string_view term, Seq seq) override;
  void post_counted(std::string_view term, Seq seq) override;
  void retract(std::string_view key) override;

  const Row* find(std::string_view key) const;
  std::span<const Seq> list(std::string_view term) const;
  bool is_counted(std::string_view term) const { return counted_.contains(term); }

  const Keys& keys() const { return keys_; }  // Of the rows.
  const Lists& lists() const { return lists_; }
  std::size_t bytes() const { return bytes_; }  // An estimate of the memory in use.

 private:
  void replace(std::string_view key, Row row);
  bool append(std::string_view term, Seq seq);  // Returns whether the term is new here.

  NameMap<Row> rows_;
  Keys keys_;
  Lists lists_;
  Keys counted_;
  std::size_t bytes_ = 0;
};

// The start of `rising` that is not after `at`.
std::span<const Seq> up_to(std::span<const Seq> rising, Seq at);

}  // namespace settled::projections
