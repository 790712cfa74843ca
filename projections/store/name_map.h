#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <functional>
#include <string_view>

#include "ledger/text_map.h"

namespace settled::projections {

// A row key or an index term, held within its map's slot if it has a usual length. Lookups here
// wait on memory far longer than they compute, and this saves each of them one cache miss.
class Name {
 public:
  explicit Name(std::string_view text) : bytes_(text.begin(), text.end()) {}
  operator std::string_view() const { return {bytes_.data(), bytes_.size()}; }

 private:
  boost::container::small_vector<char, 40> bytes_;
};

struct NameEquals {
  using is_transparent = void;
  bool operator()(std::string_view left, std::string_view right) const { return left == right; }
};

template <class Value>
using NameMap = boost::unordered_flat_map<Name, Value, TextHash, NameEquals>;

// Roughly what a container and the allocator add to one entry.
inline constexpr std::size_t entry_overhead = 200;

}  // namespace settled::projections
