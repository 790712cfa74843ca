#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "ledger/rules/named_checks.h"

namespace settled::rules {

// An issue for each `x-ref` mark whose resource does not exist.
std::vector<json::Issue> dangling_references(const State& state, std::span<const json::Mark> marks);

// Refuses the sets that refer to nothing and the deletes that would leave others doing so.
void check_references(const Batch& batch, std::span<PlannedChange> changes);

// Collects the resources that stand in the way of a delete.
class Dependents {
 public:
  void add(const Batch& batch, std::string_view key);
  void refuse_if_any(PlannedChange& change) const;  // As SETTINGS_IN_USE.

 private:
  std::size_t count_ = 0;
  json::Array named_;  // The first few that the caller may read.
};

}  // namespace settled::rules
