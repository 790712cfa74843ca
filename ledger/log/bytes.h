#pragma once

#include <bit>
#include <concepts>
#include <cstring>
#include <string>
#include <string_view>

// Integers in stored bytes: little-endian in values, big-endian in keys so that they sort.
namespace settled::ledger {

static_assert(std::endian::native == std::endian::little);

template <std::unsigned_integral T>
void append_little(std::string& bytes, T number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <std::unsigned_integral T>
void append_big(std::string& bytes, T number) {
  append_little(bytes, std::byteswap(number));
}

// Both require bytes.size() >= sizeof(T).
template <std::unsigned_integral T>
T load_little(std::string_view bytes) {
  T number = 0;
  std::memcpy(&number, &bytes.front(), sizeof number);
  return number;
}

template <std::unsigned_integral T>
T load_big(std::string_view bytes) {
  return std::byteswap(load_little<T>(bytes));
}

}  // namespace settled::ledger
