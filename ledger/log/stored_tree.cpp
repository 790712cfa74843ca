#include "ledger/log/stored_tree.h"

#include <optional>

namespace settled::ledger {

Result<Hash> StoredTree::subtree(unsigned level, std::uint64_t index) const {
  const Seq last = (index + 1) << level;
  if (level >= first_stored_level) {
    const auto record = log_.read(tenant_, last);
    SETTLED_TRY(record);
    return record->node(level);
  }
  Frontier leaves;
  for (Seq seq = (index << level) + 1; seq <= last; ++seq) {
    const auto record = log_.read(tenant_, seq);
    SETTLED_TRY(record);
    leaves.append(leaf_hash(record->envelope()));
  }
  return leaves.root();
}

// The tree's algorithms are pure and cannot fail, so a failed read voids their result afterwards.
template <class Computation>
auto StoredTree::compute(const Computation& computation) const {
  std::optional<Error> failure;
  Result<std::invoke_result_t<Computation, Subtrees>> result =
      computation([&](unsigned level, std::uint64_t index) {
        const Result<Hash> hash = subtree(level, index);
        if (!hash) failure = hash.error();
        return hash.value_or(Hash{});
      });
  if (failure) result = std::unexpected(*failure);
  return result;
}

Result<Frontier> StoredTree::frontier() const {
  return compute([&](const Subtrees& subtrees) { return Frontier(size_, subtrees); });
}

Result<std::vector<Hash>> StoredTree::prove_inclusion(Seq seq) const {
  return compute(
      [&](const Subtrees& subtrees) { return inclusion_proof(seq - 1, size_, subtrees); });
}

Result<std::vector<Hash>> StoredTree::prove_consistency(Seq old_size) const {
  return compute(
      [&](const Subtrees& subtrees) { return consistency_proof(old_size, size_, subtrees); });
}

}  // namespace settled::ledger
