#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ledger/json/value.h"

namespace settled::json {

// `before` and `after` point into the compared values; nullptr is a member on the other side only.
struct Difference {
  std::string path;
  const Value* before = nullptr;
  const Value* after = nullptr;
};

struct Diff {
  std::vector<Difference> entries;
  bool truncated = false;
};

// Equality by JSON meaning, in linear time. Prefer it to ==, which in Boost 1.81 copies every
// member that it compares, and tells 1 from 1.0 in values that parse() did not make.
bool equal(const Value& left, const Value& right);

// Compares objects member by member, depth first in code unit order, and all else whole, as it
// does objects for which `is_whole` holds.
Diff diff(const Value& before, const Value& after, std::size_t max_entries,
          bool (*is_whole)(const Value&) = nullptr);

}  // namespace settled::json
