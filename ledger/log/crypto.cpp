// OpenSSL 3 deprecates SHA256_Init, but its replacement looks up the algorithm and allocates on
// every call, which costs more than hashing an envelope does.
#define OPENSSL_API_COMPAT 10101

#include "ledger/log/crypto.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <pthread.h>
#include <boost/algorithm/hex.hpp>

#include <algorithm>
#include <bit>
#include <utility>

#include "ledger/check.h"
#include "ledger/log/openssl_bytes.h"

namespace settled::ledger {
namespace {

// One call to the generator costs about as much as a kilobyte of its output.
class RandomPool {
 public:
  static RandomPool& of_this_thread() {
    thread_local RandomPool pool;
    return pool;
  }

  void take(std::span<char> bytes) {
    while (!bytes.empty()) {
      if (unused_ == 0) refill();
      const std::size_t count = std::min(bytes.size(), unused_);
      unused_ -= count;
      const std::span<char> taken = std::span(bytes_).subspan(unused_, count);
      std::ranges::copy(taken, bytes.begin());
      std::ranges::fill(taken, 0);  // They may become a credential: keep no copy.
      bytes = bytes.subspan(count);
    }
  }

 private:
  void refill() {
    // A forked child must not hand out the bytes that its parent will.
    static const int registered =
        pthread_atfork(nullptr, nullptr, [] { of_this_thread().unused_ = 0; });
    SETTLED_CHECK(registered == 0);
    SETTLED_CHECK(RAND_bytes(writable_bytes(bytes_), int_size(bytes_)) == 1);
    unused_ = bytes_.size();
  }

  std::array<char, 4096> bytes_{};
  std::size_t unused_ = 0;
};

}  // namespace

Hash sha256(std::initializer_list<std::string_view> pieces) {
  SHA256_CTX context;
  SHA256_Init(&context);
  // Short pieces are gathered, since each update that begins mid-block costs a call of its own.
  std::array<char, 512> gathered;
  std::size_t size = 0;
  for (const std::string_view piece : pieces) {
    if (piece.size() <= gathered.size() - size) {
      size += piece.copy(gathered.data() + size, piece.size());
    } else {
      SHA256_Update(&context, gathered.data(), std::exchange(size, 0));
      SHA256_Update(&context, piece.data(), piece.size());
    }
  }
  SHA256_Update(&context, gathered.data(), size);
  Hash hash;
  SHA256_Final(writable_bytes(hash), &context);
  return hash;
}

Hash hmac_sha256(std::string_view key, std::string_view message) {
  Hash mac;
  SETTLED_CHECK(HMAC(EVP_sha256(), readable_bytes(key), int_size(key), readable_bytes(message),
                     message.size(), writable_bytes(mac), nullptr) != nullptr);
  return mac;
}

Result<Hash> scrypt(std::string_view password, std::string_view salt, ScryptCost cost) {
  constexpr std::uint64_t most_bytes = 1 << 30;
  Hash hash;
  if (EVP_PBE_scrypt(password.data(), password.size(), readable_bytes(salt), salt.size(), cost.n,
                     cost.r, cost.p, most_bytes, writable_bytes(hash), hash.size()) != 1) {
    return fail("cannot run scrypt with N={}, r={} and p={}", cost.n, cost.r, cost.p);
  }
  return hash;
}

bool equal_in_constant_time(std::string_view one, std::string_view other) {
  return one.size() == other.size() && CRYPTO_memcmp(one.data(), other.data(), one.size()) == 0;
}

void fill_random(std::span<char> bytes) { RandomPool::of_this_thread().take(bytes); }

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  fill_random(bytes);
  return bytes;
}

std::uint64_t random_number() {
  std::array<char, sizeof(std::uint64_t)> bytes{};
  fill_random(bytes);
  return std::bit_cast<std::uint64_t>(bytes);
}

std::string to_hex(std::string_view bytes) {
  std::string hex(2 * bytes.size(), '\0');
  boost::algorithm::hex_lower(bytes.begin(), bytes.end(), hex.begin());
  return hex;
}

std::optional<std::string> from_hex(std::string_view hex) {
  const auto is_digit = [](unsigned char c) { return OPENSSL_hexchar2int(c) >= 0; };
  if (hex.size() % 2 != 0 || !std::ranges::all_of(hex, is_digit)) return std::nullopt;
  std::string bytes(hex.size() / 2, '\0');
  boost::algorithm::unhex(hex.begin(), hex.end(), bytes.data());
  return bytes;
}

std::string to_base64(std::string_view bytes) {
  std::string base64((bytes.size() + 2) / 3 * 4, '\0');
  // The closing NUL that OpenSSL writes lands on the string's own.
  EVP_EncodeBlock(writable_bytes(base64), readable_bytes(bytes), int_size(bytes));
  return base64;
}

std::optional<std::string> from_base64(std::string_view base64) {
  if (base64.size() % 4 != 0 || !std::in_range<int>(base64.size())) return std::nullopt;
  std::string bytes(base64.size() / 4 * 3, '\0');
  if (EVP_DecodeBlock(writable_bytes(bytes), readable_bytes(base64), int_size(base64)) < 0) {
    return std::nullopt;
  }
  if (base64.ends_with("=")) bytes.pop_back();
  if (base64.ends_with("==")) bytes.pop_back();
  // OpenSSL overlooks blanks, inner padding and stray bits, which would let two texts pass for
  // one hash or signature.
  if (to_base64(bytes) != base64) return std::nullopt;
  return bytes;
}

}  // namespace settled::ledger
