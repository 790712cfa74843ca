#include "ledger/log/keyring.h"

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include <array>
#include <span>

#include "ledger/check.h"
#include "ledger/log/key_file.h"
#include "ledger/log/openssl_bytes.h"

namespace settled::ledger {
namespace {

constexpr std::string_view signing_key_file = "signing.key";
constexpr std::string_view sealing_key_file = "sealing.key";
constexpr std::string_view binding_key_file = "binding.key";

constexpr std::size_t gcm_nonce_size = 12;
constexpr std::size_t gcm_tag_size = 16;
constexpr std::size_t sealing_id_size = 4;

using EvpKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using EvpDigest = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

EvpDigest new_evp_digest() {
  EvpDigest digest(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  SETTLED_CHECK(digest != nullptr);
  return digest;
}

// OpenSSL queues the reason for a refusal on the thread, where TLS code would take it for its own.
bool openssl_accepted(int status) {
  if (status <= 0) ERR_clear_error();
  return status > 0;
}

// Naming a cipher at each use would have OpenSSL look it up each time. Kept until the process ends.
const EVP_CIPHER* fetch_cipher(const char* name) {
  const EVP_CIPHER* cipher = EVP_CIPHER_fetch(nullptr, name, nullptr);
  SETTLED_CHECK(cipher != nullptr);
  return cipher;
}

// One run of AES-256 in a mode that authenticates. Bad input shows in update() or finish().
class AesRun {
 public:
  enum class Direction : std::uint8_t { decrypt, encrypt };

  static AesRun key_wrap(Direction direction, const PrivateKey& key) {
    static const EVP_CIPHER* const mode = fetch_cipher("AES-256-WRAP");
    return {mode, direction, key, nullptr};
  }

  static AesRun gcm(Direction direction, const PrivateKey& key, std::string_view nonce,
                    std::string_view context) {
    static const EVP_CIPHER* const mode = fetch_cipher("AES-256-GCM");
    AesRun run(mode, direction, key, readable_bytes(nonce));
    SETTLED_CHECK(run.update(context, {}));  // Input without output is only authenticated.
    return run;
  }

  [[nodiscard]] bool update(std::string_view input, std::span<char> output) {
    int written = 0;
    return openssl_accepted(EVP_CipherUpdate(state_.get(), writable_bytes(output), &written,
                                             readable_bytes(input), int_size(input)));
  }

  // GCM only: ends an encryption.
  std::string finish_with_tag() {
    std::string tag(gcm_tag_size, '\0');
    SETTLED_CHECK(finish());
    SETTLED_CHECK(
        EVP_CIPHER_CTX_ctrl(state_.get(), EVP_CTRL_GCM_GET_TAG, int_size(tag), tag.data()) == 1);
    return tag;
  }

  // GCM only: ends a decryption.
  [[nodiscard]] bool finish_matches(std::string tag) {
    SETTLED_CHECK(
        EVP_CIPHER_CTX_ctrl(state_.get(), EVP_CTRL_GCM_SET_TAG, int_size(tag), tag.data()) == 1);
    return finish();
  }

 private:
  AesRun(const EVP_CIPHER* mode, Direction direction, const PrivateKey& key,
         const unsigned char* nonce) {
    SETTLED_CHECK(state_ != nullptr);
    SETTLED_CHECK(EVP_CipherInit_ex(state_.get(), mode, nullptr, readable_bytes(key.bytes()), nonce,
                                    direction == Direction::encrypt ? 1 : 0) == 1);
  }

  bool finish() {
    std::array<unsigned char, EVP_MAX_BLOCK_LENGTH> unused{};
    int written = 0;
    return openssl_accepted(EVP_CipherFinal_ex(state_.get(), unused.data(), &written));
  }

  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> state_{EVP_CIPHER_CTX_new(),
                                                                         EVP_CIPHER_CTX_free};
};

}  // namespace

struct Keyring::Keys {
  EvpKey signing{nullptr, EVP_PKEY_free};  // OpenSSL wipes it.
  PrivateKey sealing;
  PrivateKey binding;
  std::string sealing_id;
};

Result<Keyring> Keyring::create(const std::filesystem::path& folder) {
  constexpr std::array names{signing_key_file, sealing_key_file, binding_key_file};
  SETTLED_TRY(create_key_files(folder, names));
  return open(folder);
}

Result<Keyring> Keyring::open(const std::filesystem::path& folder) {
  auto keys = std::make_shared<Keys>();
  PrivateKey seed;
  SETTLED_TRY(seed.load(folder / signing_key_file));
  SETTLED_TRY(keys->sealing.load(folder / sealing_key_file));
  SETTLED_TRY(keys->binding.load(folder / binding_key_file));

  keys->signing.reset(EVP_PKEY_new_raw_private_key(
      EVP_PKEY_ED25519, nullptr, readable_bytes(seed.bytes()), seed.bytes().size()));
  SETTLED_CHECK(keys->signing != nullptr);
  const Hash fingerprint = hmac_sha256(keys->sealing.bytes(), "settled sealing key id");
  keys->sealing_id = bytes_of(fingerprint).substr(0, sealing_id_size);
  return Keyring(std::move(keys));
}

std::string Keyring::public_key() const {
  std::string key(public_key_size, '\0');
  std::size_t size = key.size();
  SETTLED_CHECK(EVP_PKEY_get_raw_public_key(keys_->signing.get(), writable_bytes(key), &size) == 1);
  return key;
}

std::string Keyring::sign(std::string_view message) const {
  const EvpDigest digest = new_evp_digest();
  std::string signature(signature_size, '\0');
  std::size_t size = signature.size();
  SETTLED_CHECK(EVP_DigestSignInit(digest.get(), nullptr, nullptr, nullptr, keys_->signing.get()) ==
                1);
  SETTLED_CHECK(EVP_DigestSign(digest.get(), writable_bytes(signature), &size,
                               readable_bytes(message), message.size()) == 1);
  return signature;
}

bool verify_signature(std::string_view public_key, std::string_view message,
                      std::string_view signature) {
  if (public_key.size() != public_key_size || signature.size() != signature_size) return false;
  const EvpKey key(EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr,
                                               readable_bytes(public_key), public_key.size()),
                   EVP_PKEY_free);
  SETTLED_CHECK(key != nullptr);
  const EvpDigest digest = new_evp_digest();
  SETTLED_CHECK(EVP_DigestVerifyInit(digest.get(), nullptr, nullptr, nullptr, key.get()) == 1);
  return openssl_accepted(EVP_DigestVerify(digest.get(), readable_bytes(signature),
                                           signature.size(), readable_bytes(message),
                                           message.size()));
}

Hash Keyring::bind(std::string_view message) const {
  return hmac_sha256(keys_->binding.bytes(), message);
}

Sealed Keyring::seal(std::string_view secret, std::string_view context) const {
  PrivateKey own_key;
  fill_random(own_key.buffer());

  const std::string nonce = random_bytes(gcm_nonce_size);
  std::string encrypted(secret.size(), '\0');
  AesRun gcm = AesRun::gcm(AesRun::Direction::encrypt, own_key, nonce, context);
  SETTLED_CHECK(gcm.update(secret, encrypted));

  std::string wrapped(wrapped_key_size - sealing_id_size, '\0');
  SETTLED_CHECK(AesRun::key_wrap(AesRun::Direction::encrypt, keys_->sealing)
                    .update(own_key.bytes(), wrapped));
  return {.ciphertext = nonce + encrypted + gcm.finish_with_tag(),
          .wrapped_key = keys_->sealing_id + wrapped};
}

Result<std::string> Keyring::unseal(const Sealed& sealed, std::string_view context) const {
  const std::string_view wrapped_key = sealed.wrapped_key;
  const std::string_view ciphertext = sealed.ciphertext;
  if (wrapped_key.size() != wrapped_key_size) {
    return fail("the secret's wrapped key has {} bytes, not {}", wrapped_key.size(),
                wrapped_key_size);
  }
  if (ciphertext.size() < gcm_nonce_size + gcm_tag_size) {
    return fail("the secret's ciphertext is cut short");
  }
  if (!wrapped_key.starts_with(keys_->sealing_id)) {
    return fail("the secret was sealed under key {}, but {} is key {}",
                to_hex(wrapped_key.substr(0, sealing_id_size)), sealing_key_file,
                to_hex(keys_->sealing_id));
  }

  PrivateKey own_key;
  if (!AesRun::key_wrap(AesRun::Direction::decrypt, keys_->sealing)
           .update(wrapped_key.substr(sealing_id_size), own_key.buffer())) {
    return fail("the secret's wrapped key is damaged");
  }

  std::string secret(ciphertext.size() - gcm_nonce_size - gcm_tag_size, '\0');
  AesRun gcm = AesRun::gcm(AesRun::Direction::decrypt, own_key,
                           ciphertext.substr(0, gcm_nonce_size), context);
  if (!gcm.update(ciphertext.substr(gcm_nonce_size, secret.size()), secret) ||
      !gcm.finish_matches(std::string(ciphertext.substr(gcm_nonce_size + secret.size())))) {
    OPENSSL_cleanse(secret.data(), secret.size());  // Under a wrong context it is the secret.
    return fail("the secret is damaged, or was sealed for another place");
  }
  return secret;
}

}  // namespace settled::ledger
