#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ledger/error.h"
#include "ledger/log/event.h"
#include "ledger/log/merkle.h"

namespace settled::ledger {

// Subtrees below this level are cheaper to hash again than to store.
inline constexpr unsigned first_stored_level = 4;

// The first bytes of a leaf hash. It names a damaged event; proof comes from the tree.
using LeafTag = std::uint32_t;
LeafTag tag_of(const Hash& leaf);

// One event as the log stores it: a header, the envelope, the Merkle nodes that it completes, and
// its parts. Owns the bytes that event() points into. docs/storage-format.md has the layout.
class Record {
 public:
  Record() = default;
  Record(Record&&) = default;
  Record& operator=(Record&&) = default;
  Record(const Record&) = delete;
  Record& operator=(const Record&) = delete;
  ~Record() = default;

  // Salts the parts and appends the envelope to `tree`. Requires event.seq == tree.size() + 1.
  static Record make(Event event, Position position, Frontier& tree);

  // Takes a copy of `bytes`, reusing this record's memory. Checks the form and no hashes.
  Result<> load(std::string_view bytes);

  const Event& event() const { return event_; }
  std::string_view bytes() const { return bytes_; }
  std::string_view envelope() const;
  Position position() const;
  LeafTag tag() const;

  // The root of the subtree that ends with this event. Requires level >= first_stored_level and
  // a seq that is a multiple of 2^level.
  Hash node(unsigned level) const;

 private:
  Result<> index();

  std::string bytes_;  // Always too long for the small-string buffer, so a move keeps the views.
  Event event_;
};

}  // namespace settled::ledger
