#include "projections/store/overlay.h"

#include "ledger/merged_scan.h"

namespace settled::projections {

void Overlay::put(std::string_view key, std::string value) {
  rows_[std::string(key)] = std::make_shared<const std::string>(std::move(value));
}

Result<Row> Overlay::get(std::string_view key) const {
  const auto found = rows_.find(key);
  return found != rows_.end() ? found->second : base_.get(key);
}

Result<> Overlay::scan(std::string_view prefix, std::string_view from, const Visitor& visit) const {
  Result<> result;
  merged_scan(
      entries_under(rows_, prefix, from),
      [&](const auto& visit_base) { result = base_.scan(prefix, from, visit_base); },
      [&](std::string_view key, const Row& row) { return !row || visit(key, row); });
  return result;
}

}  // namespace settled::projections
