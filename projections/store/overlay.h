#pragma once

#include <map>
#include <string>

#include "projections/store/rows.h"

namespace settled::projections {

// Rows of events that are not yet synced, on top of those that are. Only the commit loop sees
// one. Decisions need no history, so it keeps no index terms.
class Overlay final : public Rows, public RowWriter {
 public:
  explicit Overlay(const Rows& base) : base_(base) {}

  void put(std::string_view key, std::string value) override;
  void erase(std::string_view key) override { rows_[std::string(key)] = nullptr; }
  void post(std::string_view /*term*/, Seq /*seq*/) override {}
  void post_listed(std::string_view /*term*/, Seq /*seq*/) override {}

  Result<Row> get(std::string_view key) const override;
  Result<> scan(std::string_view prefix, std::string_view from,
                const Visitor& visit) const override;
  Result<Seq> latest(std::string_view term, Seq at) const override {
    return base_.latest(term, at);
  }
  Result<std::vector<Seq>> latest_run(std::string_view term, Seq at) const override {
    return base_.latest_run(term, at);
  }
  Result<std::uint64_t> count(std::string_view term, Seq at) const override {
    return base_.count(term, at);
  }

 private:
  const Rows& base_;
  std::map<std::string, Row, std::less<>> rows_;
};

}  // namespace settled::projections
