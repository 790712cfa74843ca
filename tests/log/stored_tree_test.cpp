#include "ledger/log/stored_tree.h"

#include <gtest/gtest.h>

#include <bit>

#include "tests/support/scratch_ledger.h"

namespace settled::ledger {
namespace {

// RFC 9162's definition, word for word.
Hash naive_root(std::span<const Hash> leaves) {
  if (leaves.size() == 1) return leaves.front();
  const std::size_t split = std::bit_floor(leaves.size() - 1);
  return node_hash(naive_root(leaves.first(split)), naive_root(leaves.subspan(split)));
}

TEST(StoredTree, ProvesWhatTheDefinitionGivesAcrossTheStoredLevels) {
  testing::ScratchLedger ledger;
  ledger.grow(6, 20);
  ledger.grow(7, 150);
  std::vector<Hash> leaves;
  std::vector<TreeHead> heads;
  for (Seq seq = 1; seq <= 150; ++seq) {
    leaves.push_back(leaf_hash(testing::must(ledger.log().read(7, seq)).envelope()));
    heads.push_back({seq, naive_root(leaves)});
  }
  for (const Seq size : {1, 2, 15, 16, 17, 31, 32, 33, 48, 63, 64, 65, 127, 128, 129, 150}) {
    const StoredTree tree(ledger.log(), 7, size);
    const TreeHead& head = heads[size - 1];
    EXPECT_EQ(testing::must(tree.frontier()).root(), head.root) << size;
    for (Seq seq = 1; seq <= size; ++seq) {
      SCOPED_TRACE(fmt::format("{} of {}", seq, size));
      const auto inclusion = testing::must(tree.prove_inclusion(seq));
      const auto consistency = testing::must(tree.prove_consistency(seq));
      ASSERT_TRUE(verify_inclusion(leaves[seq - 1], seq - 1, inclusion, head));
      ASSERT_TRUE(verify_consistency(heads[seq - 1], head, consistency));
    }
  }
}

TEST(StoredTree, GivesNoRootWhenAnEventCannotBeRead) {
  testing::ScratchLedger ledger;
  ledger.grow(7, 16);
  EXPECT_EQ(testing::error_of(StoredTree(ledger.log(), 7, 17).frontier()),
            "event 17 of tenant 00000007 is missing");
}

}  // namespace
}  // namespace settled::ledger
