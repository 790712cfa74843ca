#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ledger/log/event.h"

// A term's list is stored in chunks: the first seq in the key, then LEB128 numbers. The first is
// that seq's place in a counted list, from 1, or 0 in any other list. The rest are the gaps.
namespace settled::projections {

// Short enough that finding one seq in a chunk costs less than finding the chunk.
inline constexpr std::size_t max_chunk_length = 256;

inline std::string encode_chunk(std::span<const Seq> rising, std::uint64_t first_place) {
  std::string bytes;
  const auto append = [&](std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
    bytes += static_cast<char>(number);
  };
  append(first_place);
  for (std::size_t i = 1; i < rising.size(); ++i) append(rising[i] - rising[i - 1]);
  return bytes;
}

class ChunkReader {
 public:
  ChunkReader(Seq first, std::string_view bytes) : seq_(first), rest_(bytes), place_(take()) {}

  Seq seq() const { return seq_; }
  std::uint64_t place() const { return place_; }

  // Returns false at the end.
  bool next() {
    if (rest_.empty()) return false;
    seq_ += take();
    if (place_ != 0) ++place_;
    return true;
  }

 private:
  std::uint64_t take() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; !rest_.empty() && shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    return number;
  }

  Seq seq_;
  std::string_view rest_;
  std::uint64_t place_;
};

}  // namespace settled::projections
