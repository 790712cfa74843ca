#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "ledger/check.h"

// settled's bytes are char and counted in size_t; OpenSSL's are unsigned char and counted in int.
namespace settled::ledger {

// Never null, which OpenSSL takes for a missing argument rather than an empty one.
inline const unsigned char* readable_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.empty() ? "" : bytes.data());
}

inline unsigned char* writable_bytes(std::span<char> bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

inline int int_size(std::span<const char> bytes) {
  SETTLED_CHECK(std::in_range<int>(bytes.size()));
  return static_cast<int>(bytes.size());
}

}  // namespace settled::ledger
