#pragma once

#include <vector>

#include "ledger/json/value.h"

namespace settled::rules {

// What stands at one place before and after a change; nullptr where nothing does.
struct ChangeSides {
  const json::Value* before = nullptr;
  const json::Value* after = nullptr;

  ChangeSides reversed() const { return {after, before}; }
};

// Says which element became which, so that inserting, removing or moving one does not hide what
// happened to another. Elements match by a string member that tells them all apart, else by value.
// The rest match in order; where they have names, they also count as removed and as added.
std::vector<ChangeSides> pair_elements(const json::Array& before, const json::Array& after);

}  // namespace settled::rules
