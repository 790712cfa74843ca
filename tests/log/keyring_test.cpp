#include "ledger/log/keyring.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <openssl/err.h>

#include <array>
#include <filesystem>
#include <set>
#include <string>

#include "tests/support/files.h"

namespace settled::ledger {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr std::array key_file_names{"signing.key", "sealing.key", "binding.key"};

class KeyringTest : public ::testing::Test {
 protected:
  template <class T>
  static std::string error_of(const Result<T>& result) {
    return result ? "no error" : result.error().message;
  }

  testing::ScratchFolder scratch;
  fs::path folder = scratch / "keys";
  Keyring keys = Keyring::create(folder).value();
};

TEST_F(KeyringTest, MakesThreeDifferentKeysThatOnlyTheOwnerCanRead) {
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  std::set<std::string> contents;
  for (const char* name : key_file_names) {
    EXPECT_EQ(fs::status(folder / name).permissions(),
              fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_EQ(fs::file_size(folder / name), 32U);
    contents.insert(testing::read_file(folder / name));
  }
  EXPECT_EQ(contents.size(), 3U);
}

TEST_F(KeyringTest, OpensWithTheSameKeys) {
  const Keyring reopened = Keyring::open(folder).value();
  EXPECT_EQ(reopened.public_key(), keys.public_key());
  EXPECT_EQ(reopened.bind("request"), keys.bind("request"));
  EXPECT_EQ(reopened.unseal(keys.seal("secret", "here"), "here").value(), "secret");
}

TEST_F(KeyringTest, NeverOverwritesKeys) {
  EXPECT_THAT(error_of(Keyring::create(folder)), HasSubstr("already exists"));
  EXPECT_EQ(Keyring::open(folder).value().public_key(), keys.public_key());
}

TEST_F(KeyringTest, NamesAFolderThatItCannotMake) {
  EXPECT_THAT(error_of(Keyring::create(scratch / "absent/keys")),
              AllOf(HasSubstr("absent/keys"), HasSubstr("No such file")));
}

TEST_F(KeyringTest, NamesAMissingOrDamagedFile) {
  for (const char* name : key_file_names) {
    const std::string key = testing::read_file(folder / name);
    const auto expect_refusal = [&](const char* cause) {
      EXPECT_THAT(error_of(Keyring::open(folder)), AllOf(HasSubstr(name), HasSubstr(cause)));
    };
    testing::write_file(folder / name, key + "\n");
    expect_refusal("holds 33 bytes, not 32");
    testing::write_file(folder / name, "");
    expect_refusal("holds 0 bytes, not 32");
    fs::remove(folder / name);
    expect_refusal("is missing");
    fs::create_directory(folder / name);
    expect_refusal("not a plain file");
    fs::remove(folder / name);
    testing::write_file(folder / name, key);
  }
}

TEST_F(KeyringTest, SignsAsRfc8032Test1) {
  testing::write_file(
      folder / "signing.key",
      from_hex("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60").value());
  const Keyring known = Keyring::open(folder).value();
  EXPECT_EQ(to_hex(known.public_key()),
            "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
  EXPECT_EQ(to_hex(known.sign({})),
            "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155"
            "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b");
}

TEST_F(KeyringTest, ASignatureFitsOneKeyAndMessage) {
  const std::string signature = keys.sign("message");
  EXPECT_TRUE(verify_signature(keys.public_key(), "message", signature));
  EXPECT_FALSE(verify_signature(keys.public_key(), "massage", signature));
  EXPECT_FALSE(verify_signature(keys.public_key(), "message", signature.substr(1)));
  EXPECT_FALSE(verify_signature(std::string(32, '\xFF'), "message", signature));
  EXPECT_FALSE(verify_signature("", "message", signature));
}

TEST_F(KeyringTest, BindsUnderTheBindingKey) {
  EXPECT_EQ(keys.bind("request"),
            hmac_sha256(testing::read_file(folder / "binding.key"), "request"));
}

TEST_F(KeyringTest, UnsealsWhatItSealed) {
  for (const std::size_t size : {0, 1, 15, 16, 17, 100'000}) {
    const std::string secret(size, 's');
    for (const std::string_view context : {"", "service/api#/token"}) {
      const Sealed sealed = keys.seal(secret, context);
      EXPECT_EQ(sealed.ciphertext.size(), 12 + size + 16);
      EXPECT_EQ(sealed.wrapped_key.size(), wrapped_key_size);
      EXPECT_FALSE(sealed.ciphertext.contains("ssssssssssss"));
      EXPECT_EQ(keys.unseal(sealed, context).value(), secret);
    }
  }
}

TEST_F(KeyringTest, SealsEachSecretUnderItsOwnKey) {
  const Sealed first = keys.seal("secret", "here");
  const Sealed second = keys.seal("secret", "here");
  EXPECT_NE(first.ciphertext, second.ciphertext);
  EXPECT_FALSE(keys.unseal({first.ciphertext, second.wrapped_key}, "here"));
}

TEST_F(KeyringTest, RefusesAnotherContext) {
  for (const std::string_view secret : {"secret", ""}) {
    EXPECT_THAT(error_of(keys.unseal(keys.seal(secret, "here"), "there")),
                HasSubstr("another place"));
  }
}

TEST_F(KeyringTest, TellsAnotherSealingKeyFromDamage) {
  const Keyring other = Keyring::create(scratch / "other").value();
  EXPECT_THAT(error_of(other.unseal(keys.seal("secret", "here"), "here")),
              HasSubstr("sealed under key"));
}

TEST_F(KeyringTest, RefusesEveryChangedByteAndEveryCut) {
  const Sealed sealed = keys.seal("a secret of some length", "here");
  for (const auto field : {&Sealed::ciphertext, &Sealed::wrapped_key}) {
    for (std::size_t at = 0; at < (sealed.*field).size(); ++at) {
      Sealed changed = sealed;
      (changed.*field)[at] ^= 1;
      EXPECT_FALSE(keys.unseal(changed, "here")) << at;
      Sealed cut = sealed;
      (cut.*field).resize(at);
      EXPECT_FALSE(keys.unseal(cut, "here")) << at;
    }
  }
  EXPECT_EQ(ERR_peek_error(), 0U);
}

}  // namespace
}  // namespace settled::ledger
