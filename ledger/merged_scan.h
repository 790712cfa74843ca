#pragma once

#include <string_view>

namespace settled {

// Visits two key-ordered sources as one, until `visit(key, value)` returns false. `newer` is a
// range of pairs that hides equal keys of the older source, which `scan_older(visitor)` walks.
// Returns whether the scan reached the end.
template <class Pairs, class ScanOlder, class Visit>
bool merged_scan(const Pairs& newer, const ScanOlder& scan_older, const Visit& visit) {
  auto next = newer.begin();
  bool going = true;
  scan_older([&](std::string_view key, const auto& value) {
    bool hidden = false;
    for (; going && next != newer.end() && next->first <= key; ++next) {
      hidden = next->first == key;
      going = visit(next->first, next->second);
    }
    if (going && !hidden) going = visit(key, value);
    return going;
  });
  for (; going && next != newer.end(); ++next) going = visit(next->first, next->second);
  return going;
}

// The entries of an ordered map whose keys start with `prefix` and are not less than `from`.
// Requires `from` to start with `prefix`.
template <class Map>
auto entries_under(const Map& map, std::string_view prefix, std::string_view from) {
  struct Range {
    typename Map::const_iterator first, last;
    auto begin() const { return first; }
    auto end() const { return last; }
  };
  Range range{map.lower_bound(from), {}};
  range.last = range.first;
  while (range.last != map.end() && range.last->first.starts_with(prefix)) ++range.last;
  return range;
}

}  // namespace settled
