#include "ledger/log/merkle.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <ranges>

#include "ledger/check.h"

namespace settled::ledger {
namespace {

// The leaves [begin, end) under one node of the tree.
struct LeafRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - begin; }

  // The first leaf under the right child. Requires size() > 1.
  std::uint64_t split() const { return begin + std::bit_floor(size() - 1); }
};

Hash range_root(LeafRange range, const Subtrees& subtrees) {
  if (std::has_single_bit(range.size())) {
    const auto level = static_cast<unsigned>(std::countr_zero(range.size()));
    return subtrees(level, range.begin >> level);
  }
  return node_hash(range_root({range.begin, range.split()}, subtrees),
                   range_root({range.split(), range.end}, subtrees));
}

// Moves `range` down to the child that holds `leaf`, and returns the other child.
LeafRange descend_towards(std::uint64_t leaf, LeafRange& range) {
  const LeafRange left{range.begin, range.split()};
  const LeafRange right{range.split(), range.end};
  const bool goes_left = leaf < left.end;
  range = goes_left ? left : right;
  return goes_left ? right : left;
}

struct ClimbedRoots {
  Hash whole;   // Of the tree.
  Hash prefix;  // Of the tree cut off after the starting node.
};

// Hashes upwards from `start`, which is node `index` on a level whose last node is `last`.
// Nothing if `siblings` is not exactly as long as the way to the root.
std::optional<ClimbedRoots> climb_to_root(const Hash& start, std::uint64_t index,
                                          std::uint64_t last, std::span<const Hash> siblings) {
  ClimbedRoots roots{start, start};
  for (; last > 0; index /= 2, last /= 2) {
    const bool is_right_child = index % 2 == 1;
    if (!is_right_child && index == last) continue;  // No sibling: the node moves up as it is.
    if (siblings.empty()) return std::nullopt;
    if (is_right_child) {
      roots = {node_hash(siblings.front(), roots.whole), node_hash(siblings.front(), roots.prefix)};
    } else {
      roots.whole = node_hash(roots.whole, siblings.front());
    }
    siblings = siblings.subspan(1);
  }
  if (!siblings.empty()) return std::nullopt;
  return roots;
}

}  // namespace

Hash leaf_hash(std::string_view leaf) { return sha256({std::string_view("\x00", 1), leaf}); }

Hash node_hash(const Hash& left, const Hash& right) {
  return sha256({"\x01", bytes_of(left), bytes_of(right)});
}

Frontier::Frontier(std::uint64_t size, const Subtrees& subtrees) : size_(size) {
  for (std::uint64_t covered = 0; covered < size;) {
    const LeafRange peak{covered, covered + std::bit_floor(size - covered)};
    peaks_.push_back(range_root(peak, subtrees));
    covered = peak.end;
  }
}

std::span<const Hash> Frontier::append(const Hash& leaf) {
  completed_.assign(1, leaf);
  for (int merges = std::countr_one(size_); merges > 0; --merges) {
    completed_.push_back(node_hash(peaks_.back(), completed_.back()));
    peaks_.pop_back();
  }
  peaks_.push_back(completed_.back());
  ++size_;
  return completed_;
}

Hash Frontier::root() const {
  if (peaks_.empty()) return sha256({});
  Hash root = peaks_.back();
  for (const Hash& peak : peaks_ | std::views::reverse | std::views::drop(1)) {
    root = node_hash(peak, root);
  }
  return root;
}

std::vector<Hash> inclusion_proof(std::uint64_t index, std::uint64_t size,
                                  const Subtrees& subtrees) {
  SETTLED_CHECK(index < size);
  std::vector<Hash> proof;
  for (LeafRange range{0, size}; range.size() > 1;) {
    proof.push_back(range_root(descend_towards(index, range), subtrees));
  }
  std::ranges::reverse(proof);
  return proof;
}

std::vector<Hash> consistency_proof(std::uint64_t old_size, std::uint64_t new_size,
                                    const Subtrees& subtrees) {
  SETTLED_CHECK(0 < old_size && old_size <= new_size);
  std::vector<Hash> proof;
  LeafRange range{0, new_size};
  while (range.end != old_size) {
    proof.push_back(range_root(descend_towards(old_size - 1, range), subtrees));
  }
  // A range from 0 is the whole old tree, whose root the verifier has.
  if (range.begin != 0) proof.push_back(range_root(range, subtrees));
  std::ranges::reverse(proof);
  return proof;
}

bool verify_inclusion(const Hash& leaf, std::uint64_t index, std::span<const Hash> proof,
                      const TreeHead& tree) {
  if (index >= tree.size) return false;
  const auto roots = climb_to_root(leaf, index, tree.size - 1, proof);
  return roots && roots->whole == tree.root;
}

bool verify_consistency(const TreeHead& older, const TreeHead& newer, std::span<const Hash> proof) {
  if (older.size == 0 || older.size > newer.size) return false;
  if (older.size == newer.size) return proof.empty() && older.root == newer.root;
  if (proof.empty()) return false;

  // The climb starts from the old tree's last peak, which the proof omits if it is the old root.
  const bool starts_at_root = std::has_single_bit(older.size);
  const int level = std::countr_zero(older.size);
  const auto roots =
      climb_to_root(starts_at_root ? older.root : proof.front(), (older.size - 1) >> level,
                    (newer.size - 1) >> level, proof.subspan(starts_at_root ? 0 : 1));
  return roots && roots->prefix == older.root && roots->whole == newer.root;
}

}  // namespace settled::ledger
