#include "projections/store/tail.h"

#include <algorithm>

namespace settled::projections {

void Tail::put(std::string_view key, std::string value) {
  bytes_ += value.size();
  replace(key, std::make_shared<const std::string>(std::move(value)));
}

void Tail::erase(std::string_view key) { replace(key, nullptr); }

void Tail::replace(std::string_view key, Row row) {
  if (const auto found = rows_.find(key); found != rows_.end()) {
    if (found->second) bytes_ -= found->second->size();
    found->second = std::move(row);
    return;
  }
  rows_.emplace(Name(key), std::move(row));
  keys_.emplace(key);
  bytes_ += key.size() + entry_overhead;
}

void Tail::post(std::string_view term, Seq seq) {
  auto found = lists_.find(term);
  if (found == lists_.end()) {
    found = lists_.emplace(Name(term), std::vector<Seq>()).first;
    found->second.reserve(8);
    bytes_ += term.size() + entry_overhead;
  } else if (found->second.back() == seq) {
    return;
  }
  found->second.push_back(seq);
  bytes_ += sizeof seq;
}

const Row* Tail::find(std::string_view key) const {
  const auto found = rows_.empty() ? rows_.end() : rows_.find(key);
  return found == rows_.end() ? nullptr : &found->second;
}

Seq Tail::latest(std::string_view term, Seq at) const {
  const auto found = lists_.empty() ? lists_.end() : lists_.find(term);
  return found == lists_.end() ? 0 : latest_of(found->second, at);
}

Seq latest_of(std::span<const Seq> rising, Seq at) {
  const auto after = std::ranges::upper_bound(rising, at);
  return after == rising.begin() ? 0 : *std::prev(after);
}

}  // namespace settled::projections
