#include "projections/store/tail.h"

#include <algorithm>

namespace settled::projections {

void Tail::put(std::string_view key, std::string value) {
  bytes_ += value.size();
  Row row = std::make_shared<const std::string>(std::move(value));
  if (const auto found = rows_by_hash_.find(key); found != rows_by_hash_.end()) {
    bytes_ -= (*found->second)->size();
    *found->second = std::move(row);
    return;
  }
  auto& [stored_key, stored_row] = *rows_.emplace(key, std::move(row)).first;
  rows_by_hash_.emplace(stored_key, &stored_row);
  bytes_ += key.size() + entry_overhead;
}

void Tail::post(std::string_view term, Seq seq) {
  auto found = lists_.find(term);
  if (found == lists_.end()) {
    found = lists_.emplace(std::string(term), std::vector<Seq>()).first;
    bytes_ += term.size() + entry_overhead;
  } else if (found->second.back() == seq) {
    return;
  }
  found->second.push_back(seq);
  bytes_ += sizeof seq;
}

const Row* Tail::find(std::string_view key) const {
  const auto found = rows_by_hash_.find(key);
  return found == rows_by_hash_.end() ? nullptr : found->second;
}

Seq Tail::latest(std::string_view term, Seq at) const {
  const auto found = lists_.find(term);
  if (found == lists_.end()) return 0;
  const auto after = std::ranges::upper_bound(found->second, at);
  return after == found->second.begin() ? 0 : *std::prev(after);
}

}  // namespace settled::projections
