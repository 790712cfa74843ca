#include "ledger/log/merkle.h"

#include <gtest/gtest.h>
#include <boost/json/parse.hpp>

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "ledger/json/value.h"
#include "tests/support/files.h"
#include "tests/support/public_data.h"

namespace settled::ledger {
namespace {

class MerkleVectors : public testing::PublicDataTest {
 protected:
  // Boost's parser, because some indexes are 2^64−1, which settled's refuses.
  static json::Array load(std::string_view file) {
    return boost::json::parse(testing::read_file(testing::public_data() / "merkle" / file))
        .as_array();
  }

  // A value of another length than 32 cannot be a Hash, so its SHA-256 stands in for it. Equal
  // values stay equal and others differ, and the verdict is still the verifier's.
  static Hash hash_of(const json::Value& base64) {
    const std::string bytes = from_base64(base64.as_string()).value();
    Hash hash = sha256({"wrong length", bytes});
    if (bytes.size() == hash.size()) std::ranges::copy(bytes, hash.begin());
    return hash;
  }

  static std::vector<Hash> proof_of(const json::Value& vector) {
    std::vector<Hash> proof;
    for (const json::Value& hash : json::items(vector, "proof")) proof.push_back(hash_of(hash));
    return proof;
  }

  static TreeHead head_of(const json::Value& size, const json::Value& root) {
    return {size.to_number<std::uint64_t>(), hash_of(root)};
  }
};

TEST_F(MerkleVectors, Inclusion) {
  const json::Array vectors = load("inclusion.json");
  int accepted = 0;
  int undecodable = 0;
  for (const json::Value& vector : vectors) {
    // A leaf hash of the wrong length is refused for that alone, which here the type Hash does.
    if (from_base64(json::text(vector, "leafHash")).value().size() != Hash().size()) {
      EXPECT_TRUE(vector.at("wantErr").as_bool()) << json::text(vector, "name");
      ++undecodable;
      continue;
    }
    const bool verified = verify_inclusion(
        hash_of(vector.at("leafHash")), vector.at("leafIdx").to_number<std::uint64_t>(),
        proof_of(vector), head_of(vector.at("treeSize"), vector.at("root")));
    EXPECT_NE(verified, vector.at("wantErr").as_bool()) << json::text(vector, "name");
    accepted += verified ? 1 : 0;
  }
  EXPECT_EQ(vectors.size(), 98U);
  EXPECT_EQ(accepted, 6);
  EXPECT_EQ(undecodable, 11);
}

TEST_F(MerkleVectors, Consistency) {
  const json::Array vectors = load("consistency.json");
  int accepted = 0;
  for (const json::Value& vector : vectors) {
    const bool verified =
        verify_consistency(head_of(vector.at("size1"), vector.at("root1")),
                           head_of(vector.at("size2"), vector.at("root2")), proof_of(vector));
    EXPECT_NE(verified, vector.at("wantErr").as_bool()) << json::text(vector, "name");
    accepted += verified ? 1 : 0;
  }
  EXPECT_EQ(vectors.size(), 98U);
  EXPECT_EQ(accepted, 6);
}

// The definition of RFC 9162, word for word.
Hash root_by_definition(std::span<const Hash> leaves) {
  if (leaves.empty()) return sha256({});
  if (leaves.size() == 1) return leaves.front();
  std::size_t left = 1;
  while (2 * left < leaves.size()) left *= 2;
  return node_hash(root_by_definition(leaves.first(left)),
                   root_by_definition(leaves.subspan(left)));
}

class SmallTrees : public ::testing::Test {
 protected:
  static constexpr std::uint64_t max_size = 40;

  SmallTrees() {
    for (std::uint64_t index = 0; index < max_size; ++index) {
      leaves_.push_back(leaf_hash(std::to_string(index)));
    }
  }

  const Hash& leaf(std::uint64_t index) const { return leaves_.at(index); }

  TreeHead head(std::uint64_t size) const {
    return {size, root_by_definition(std::span(leaves_).first(size))};
  }

  Subtrees subtrees(std::uint64_t size) const {
    return [this, size](unsigned level, std::uint64_t index) {
      SETTLED_CHECK((index + 1) << level <= size);
      return root_by_definition(std::span(leaves_).subspan(index << level, 1UL << level));
    };
  }

  // The proof with a hash added, with its last one dropped, and with each one changed.
  static std::vector<std::vector<Hash>> damaged(const std::vector<Hash>& proof) {
    std::vector<std::vector<Hash>> proofs{proof};
    proofs.back().emplace_back();
    if (!proof.empty()) proofs.emplace_back(proof.begin(), proof.end() - 1);
    for (std::size_t at = 0; at < proof.size(); ++at) proofs.emplace_back(proof)[at][0] ^= 1;
    return proofs;
  }

 private:
  std::vector<Hash> leaves_;
};

TEST(Merkle, HashesTheEmptyLeafAsCertificateTransparencyDoes) {
  EXPECT_EQ(to_hex(bytes_of(leaf_hash(""))),
            "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d");
}

TEST_F(SmallTrees, FrontierFollowsTheDefinition) {
  Frontier frontier;
  EXPECT_EQ(frontier.root(), head(0).root);
  for (std::uint64_t size = 1; size <= max_size; ++size) {
    std::vector<Hash> ending_here;
    for (unsigned level = 0; size % (1U << level) == 0; ++level) {
      ending_here.push_back(subtrees(size)(level, (size >> level) - 1));
    }
    EXPECT_TRUE(std::ranges::equal(frontier.append(leaf(size - 1)), ending_here)) << size;
    EXPECT_EQ((TreeHead{frontier.size(), frontier.root()}), head(size));
  }
}

TEST_F(SmallTrees, FrontierResumesAtAnySize) {
  for (std::uint64_t size = 0; size <= max_size; ++size) {
    Frontier frontier(size, subtrees(size));
    EXPECT_EQ(frontier.root(), head(size).root) << size;
    while (frontier.size() < max_size) frontier.append(leaf(frontier.size()));
    EXPECT_EQ(frontier.root(), head(max_size).root) << size;
  }
}

TEST_F(SmallTrees, EveryInclusionProofVerifiesUnlessDamaged) {
  for (std::uint64_t size = 1; size <= max_size; ++size) {
    const TreeHead tree = head(size);
    for (std::uint64_t index = 0; index < size; ++index) {
      SCOPED_TRACE(::testing::Message() << "leaf " << index << " of " << size);
      const auto proof = inclusion_proof(index, size, subtrees(size));
      EXPECT_TRUE(verify_inclusion(leaf(index), index, proof, tree));
      EXPECT_FALSE(verify_inclusion(leaf(index), index + 1, proof, tree));
      EXPECT_FALSE(verify_inclusion(leaf_hash("another"), index, proof, tree));
      for (const auto& bad : damaged(proof)) {
        EXPECT_FALSE(verify_inclusion(leaf(index), index, bad, tree));
      }
    }
  }
}

TEST_F(SmallTrees, EveryConsistencyProofVerifiesUnlessDamaged) {
  for (std::uint64_t size = 1; size <= max_size; ++size) {
    const TreeHead newer = head(size);
    for (std::uint64_t old_size = 1; old_size <= size; ++old_size) {
      SCOPED_TRACE(::testing::Message() << "from " << old_size << " to " << size);
      const TreeHead older = head(old_size);
      const auto proof = consistency_proof(old_size, size, subtrees(size));
      EXPECT_TRUE(verify_consistency(older, newer, proof));
      EXPECT_FALSE(verify_consistency({old_size, leaf_hash("rewritten")}, newer, proof));
      EXPECT_FALSE(verify_consistency(older, {size, leaf_hash("rewritten")}, proof));
      for (const auto& bad : damaged(proof)) EXPECT_FALSE(verify_consistency(older, newer, bad));
    }
  }
}

TEST(Merkle, ProvesInTheLargestTreeWithTwoLookupsPerLevel) {
  // With equal leaves, all perfect subtrees of one level have the same root.
  std::vector<Hash> by_level{leaf_hash("same")};
  while (by_level.size() < 64) by_level.push_back(node_hash(by_level.back(), by_level.back()));
  int lookups = 0;
  const Subtrees subtrees = [&](unsigned level, std::uint64_t) {
    ++lookups;
    return by_level.at(level);
  };
  constexpr std::uint64_t size = std::numeric_limits<std::uint64_t>::max();
  const TreeHead tree{size, Frontier(size, subtrees).root()};

  for (const std::uint64_t index : {std::uint64_t{0}, size / 3, size / 2, size - 1}) {
    const TreeHead older{index + 1, Frontier(index + 1, subtrees).root()};
    lookups = 0;
    EXPECT_TRUE(verify_inclusion(by_level[0], index, inclusion_proof(index, size, subtrees), tree));
    EXPECT_LE(lookups, 2 * 64);
    lookups = 0;
    EXPECT_TRUE(verify_consistency(older, tree, consistency_proof(older.size, size, subtrees)));
    EXPECT_LE(lookups, 2 * 64);
  }
}

}  // namespace
}  // namespace settled::ledger
