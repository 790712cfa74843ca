#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Bytes travel as std::string and std::string_view. Every function may be called from any thread.
namespace settled::ledger {

using Hash = std::array<char, 32>;

inline std::string_view bytes_of(const Hash& hash) { return {hash.data(), hash.size()}; }

// SHA-256 of the pieces, one after another.
Hash sha256(std::initializer_list<std::string_view> pieces);
Hash hmac_sha256(std::string_view key, std::string_view message);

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
