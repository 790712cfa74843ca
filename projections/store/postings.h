#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "ledger/log/event.h"

// A term's list is stored in chunks: the first seq in the key, then the gaps as LEB128 numbers.
namespace settled::projections {

// Short enough that finding one seq in a chunk costs less than finding the chunk.
inline constexpr std::size_t max_chunk_length = 256;

inline std::string encode_chunk(std::span<const Seq> rising) {
  std::string gaps;
  for (std::size_t i = 1; i < rising.size(); ++i) {
    Seq gap = rising[i] - rising[i - 1];
    for (; gap >= 0x80; gap >>= 7) gaps += static_cast<char>(gap | 0x80);
    gaps += static_cast<char>(gap);
  }
  return gaps;
}

class ChunkReader {
 public:
  ChunkReader(Seq first, std::string_view gaps) : seq_(first), gaps_(gaps) {}

  Seq seq() const { return seq_; }

  // Returns false at the end.
  bool next() {
    for (unsigned shift = 0; !gaps_.empty() && shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(gaps_.front());
      gaps_.remove_prefix(1);
      seq_ += Seq{byte & 0x7FU} << shift;
      if (byte < 0x80) return true;
    }
    return false;
  }

 private:
  Seq seq_;
  std::string_view gaps_;
};

}  // namespace settled::projections
