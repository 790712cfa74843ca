#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ledger/error.h"

// Bytes travel as std::string and std::string_view. Every function may be called from any thread.
namespace settled::ledger {

using Hash = std::array<char, 32>;

inline std::string_view bytes_of(const Hash& hash) { return {hash.data(), hash.size()}; }

// SHA-256 of the pieces, one after another.
Hash sha256(std::initializer_list<std::string_view> pieces);
Hash hmac_sha256(std::string_view key, std::string_view message);

struct ScryptCost {
  int n = 0;
  int r = 0;
  int p = 0;
};
// RFC 7914. It takes 128 × n × r bytes, and fails if they are not to be had or exceed 1 GiB.
Result<Hash> scrypt(std::string_view password, std::string_view salt, ScryptCost cost);

// The time that it takes shows nothing but the lengths.
bool equal_in_constant_time(std::string_view one, std::string_view other);

// From OpenSSL's generator, through a buffer per thread: every event draws salts.
void fill_random(std::span<char> bytes);
std::string random_bytes(std::size_t count);
std::uint64_t random_number();

std::string to_hex(std::string_view bytes);  // Lowercase.
std::optional<std::string> from_hex(std::string_view hex);
std::string to_base64(std::string_view bytes);  // Standard and padded.
// Accepts only what to_base64() writes.
std::optional<std::string> from_base64(std::string_view base64);

}  // namespace settled::ledger
