#pragma once

#include <vector>

#include "ledger/error.h"
#include "ledger/log/log.h"
#include "ledger/log/merkle.h"

namespace settled::ledger {

// One tenant's Merkle tree over its first `size` events, read from the nodes that the log stores.
class StoredTree {
 public:
  StoredTree(const Log& log, TenantId tenant, Seq size) : log_(log), tenant_(tenant), size_(size) {}

  Result<Frontier> frontier() const;
  Result<std::vector<Hash>> prove_inclusion(Seq seq) const;         // Requires 1 <= seq <= size.
  Result<std::vector<Hash>> prove_consistency(Seq old_size) const;  // Requires the same.

 private:
  Result<Hash> subtree(unsigned level, std::uint64_t index) const;

  template <class Computation>
  auto compute(const Computation& computation) const;

  const Log& log_;
  TenantId tenant_;
  Seq size_;
};

}  // namespace settled::ledger
