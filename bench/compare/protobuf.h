#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// As much of the protocol buffer encoding as etcd's Range and Txn need.
namespace settled::bench::protobuf {

inline std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>(number | 0x80U);
  return bytes += static_cast<char>(number);
}

inline std::string field(unsigned tag, std::uint64_t number) {
  return varint(tag << 3U) + varint(number);
}

inline std::string field(unsigned tag, std::string_view bytes) {
  return (varint(tag << 3U | 2U) + varint(bytes.size())).append(bytes);
}

struct Field {
  std::uint64_t number = 0;
  std::string_view bytes;
};

// The first field with this tag in a message that has only varints and byte strings.
inline Field find(std::string_view message, unsigned tag) {
  const auto take_varint = [&] {
    std::uint64_t number = 0;
    for (unsigned shift = 0; !message.empty() && shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(message.front());
      message.remove_prefix(1);
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    return number;
  };
  while (!message.empty()) {
    const std::uint64_t key = take_varint();
    Field found{.number = take_varint()};
    if ((key & 7U) == 2) found.bytes = message.substr(0, found.number);
    message.remove_prefix(found.bytes.size());
    if (key >> 3U == tag) return found;
  }
  return {};
}

}  // namespace settled::bench::protobuf
