#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/error.h"
#include "ledger/log/event.h"

// What a projection is made of: rows, of which the last one put stands, and index terms, each with
// the rising list of the events that were posted under it.
namespace settled::projections {

using Row = std::shared_ptr<const std::string>;

// All that a fold may do. It cannot read, so it is the same live and in a rebuild.
class RowWriter {
 public:
  virtual ~RowWriter() = default;
  virtual void put(std::string_view key, std::string value) = 0;
  virtual void erase(std::string_view key) = 0;
  // Requires seq to be no less than the last one posted under `term`. A repeat counts once.
  virtual void post(std::string_view term, Seq seq) = 0;

  // Also puts an empty row under the term, so that a scan finds the terms that there are.
  virtual void post_listed(std::string_view term, Seq seq) {
    put(term, "");
    post(term, seq);
  }
  // As post_listed, for a term that Rows::count is asked about. Requires that it is never posted in
  // another way.
  virtual void post_counted(std::string_view term, Seq seq) { post_listed(term, seq); }
  // As erase, for a row that is put at most once. It may leave nothing for scans to step over.
  virtual void retract(std::string_view key) { erase(key); }
};

class Rows {
 public:
  virtual ~Rows() = default;

  virtual Result<Row> get(std::string_view key) const = 0;  // nullptr if there is none.

  // Visits, in byte order and until the visitor returns false, the rows whose keys start with
  // `prefix` and are not less than `from`. Requires `from` to start with `prefix`.
  using Visitor = std::function<bool(std::string_view key, const Row&)>;
  virtual Result<> scan(std::string_view prefix, std::string_view from,
                        const Visitor& visit) const = 0;

  // The newest event under `term` that is not after `at`; 0 if there is none.
  virtual Result<Seq> latest(std::string_view term, Seq at) const = 0;

  // That event and some of those before it, rising and without gaps; empty if there is none.
  virtual Result<std::vector<Seq>> latest_run(std::string_view term, Seq at) const = 0;

  // How many events up to `at` are under a counted term. Costs as much as latest().
  virtual Result<std::uint64_t> count(std::string_view term, Seq at) const = 0;
};

}  // namespace settled::projections
