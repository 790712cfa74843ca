#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "ledger/error.h"
#include "ledger/log/crypto.h"

namespace settled::ledger {

// A secret as a part stores it. Only `ciphertext` is under the part's commitment, so rotating
// the sealing key replaces `wrapped_key` and leaves every proof as it was.
struct Sealed {
  std::string ciphertext;   // 12-byte nonce, AES-256-GCM under a key of its own, 16-byte tag.
  std::string wrapped_key;  // 4-byte id of the sealing key, then that own key under RFC 3394.
};
inline constexpr std::size_t wrapped_key_size = 44;

inline constexpr std::size_t public_key_size = 32;
inline constexpr std::size_t signature_size = 64;

// Ed25519. False also for a key or signature of the wrong size.
bool verify_signature(std::string_view public_key, std::string_view message,
                      std::string_view signature);

// The deployment's private keys, one file each, mode 0600. Safe to use from any thread.
class Keyring {
 public:
  // Makes the folder (0700) and new keys, synced. Fails if it exists or its parent does not.
  static Result<Keyring> create(const std::filesystem::path& folder);
  static Result<Keyring> open(const std::filesystem::path& folder);

  std::string public_key() const;                    // Ed25519, 32 bytes.
  std::string sign(std::string_view message) const;  // Ed25519, 64 bytes.

  // HMAC-SHA-256 under the binding key: recognises a request again without revealing it.
  Hash bind(std::string_view message) const;

  // `context` is authenticated and not stored: a secret opens only where it was sealed for.
  Sealed seal(std::string_view secret, std::string_view context) const;
  Result<std::string> unseal(const Sealed& sealed, std::string_view context) const;

 private:
  struct Keys;
  explicit Keyring(std::shared_ptr<const Keys> keys) : keys_(std::move(keys)) {}
  std::shared_ptr<const Keys> keys_;
};

}  // namespace settled::ledger
