#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "ledger/log/crypto.h"

// The Merkle tree of RFC 9162, section 2.1. Pure: where hashes are kept is the caller's business.
namespace settled::ledger {

Hash leaf_hash(std::string_view leaf);
Hash node_hash(const Hash& left, const Hash& right);

// Gives the root of the perfect subtree over leaves [index << level, (index + 1) << level).
using Subtrees = std::function<Hash(unsigned level, std::uint64_t index)>;

// The right edge of a growing tree: all that is needed to append to it and to know its root.
class Frontier {
 public:
  Frontier() = default;
  Frontier(std::uint64_t size, const Subtrees& subtrees);

  // Returns the roots of the perfect subtrees that end with this leaf, indexed by level, so
  // the leaf itself is first. The span lasts until the next append.
  std::span<const Hash> append(const Hash& leaf);

  std::uint64_t size() const { return size_; }
  Hash root() const;

 private:
  std::uint64_t size_ = 0;
  std::vector<Hash> peaks_;  // One for each bit set in size_, the largest subtree first.
  std::vector<Hash> completed_;
};

// Requires index < size.
std::vector<Hash> inclusion_proof(std::uint64_t index, std::uint64_t size,
                                  const Subtrees& subtrees);

// Requires 0 < old_size <= new_size.
std::vector<Hash> consistency_proof(std::uint64_t old_size, std::uint64_t new_size,
                                    const Subtrees& subtrees);

struct TreeHead {
  std::uint64_t size = 0;
  Hash root{};
  bool operator==(const TreeHead&) const = default;
};

bool verify_inclusion(const Hash& leaf, std::uint64_t index, std::span<const Hash> proof,
                      const TreeHead& tree);

// False for an empty `older`, which no proof can tie to anything.
bool verify_consistency(const TreeHead& older, const TreeHead& newer, std::span<const Hash> proof);

}  // namespace settled::ledger
