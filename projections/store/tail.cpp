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

void Tail::retract(std::string_view key) {
  const auto found = rows_.find(key);
  if (found == rows_.end() || !found->second) return erase(key);
  bytes_ -= key.size() + found->second->size() + entry_overhead;
  rows_.erase(found);
  keys_.erase(keys_.find(key));
}

bool Tail::append(std::string_view term, Seq seq) {
  auto found = lists_.find(term);
  const bool is_new = found == lists_.end();
  if (is_new) {
    found = lists_.emplace(Name(term), std::vector<Seq>()).first;
    found->second.reserve(8);
    bytes_ += term.size() + entry_overhead;
  } else if (found->second.back() == seq) {
    return false;
  }
  found->second.push_back(seq);
  bytes_ += sizeof seq;
  return is_new;
}

void Tail::post_listed(std::string_view term, Seq seq) {
  if (append(term, seq)) put(term, "");
}

void Tail::post_counted(std::string_view term, Seq seq) {
  if (!append(term, seq)) return;
  put(term, "");
  counted_.emplace(term);
}

const Row* Tail::find(std::string_view key) const {
  const auto found = rows_.empty() ? rows_.end() : rows_.find(key);
  return found == rows_.end() ? nullptr : &found->second;
}

std::span<const Seq> Tail::list(std::string_view term) const {
  const auto found = lists_.empty() ? lists_.end() : lists_.find(term);
  return found == lists_.end() ? std::span<const Seq>() : found->second;
}

std::span<const Seq> up_to(std::span<const Seq> rising, Seq at) {
  return {rising.begin(), std::ranges::upper_bound(rising, at)};
}

}  // namespace settled::projections
