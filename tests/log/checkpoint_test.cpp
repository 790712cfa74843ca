#include "ledger/log/checkpoint.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <limits>
#include <string>

#include "tests/support/files.h"

namespace settled::ledger {
namespace {

using ::testing::HasSubstr;

// Signed by Sigstore's public log Rekor, and so by another implementation.
TEST(PublishedCheckpoint, Opens) {
  const auto tree = open_checkpoint(
      "log2025-1.rekor.sigstore.dev\n412115\n+8vUkEgBK/ansexBUomzocaWoPEmPIzxJC/y+xNMQN4=\n\n"
      "— log2025-1.rekor.sigstore.dev zxGZFahCZ/+MqTjH4rC5MWcdLDWbpetE5l30RZfQc4BQkRjWSoKipEUPjvH"
      "ENeZDHIlAsuezJcLzUVvItpNjaSRoMAs=\n",
      "log2025-1.rekor.sigstore.dev+cf119915+AbfK5adZJxsI323FwGD2AJJ9F4i89cfDuLdGJBIYntuO");
  ASSERT_TRUE(tree) << tree.error().message;
  EXPECT_EQ(tree->size, 412115U);
  EXPECT_EQ(to_base64(bytes_of(tree->root)), "+8vUkEgBK/ansexBUomzocaWoPEmPIzxJC/y+xNMQN4=");
}

// The example of golang.org/x/mod/sumdb/note.
TEST(VerifierKey, MatchesThePublishedExample) {
  const std::string key = "PeterNeumann+c74f20a3+ARpc2QcUPDhMQegwxbzhKqiBfsVkmqq/LDE4izWy10TW";
  const Verifier verifier = parse_verifier_key(key).value();
  EXPECT_EQ(verifier.origin, "PeterNeumann");
  EXPECT_EQ(verifier_key(verifier.origin, verifier.public_key), key);
}

TEST(VerifierKey, MayHavePlusSignsInItsBase64) {
  const std::string public_key = from_base64("AQ" + std::string(42, '+')).value().substr(1);
  EXPECT_EQ(parse_verifier_key(verifier_key("log", public_key)).value().public_key, public_key);
}

TEST(Origin, HasNoSpaceOrPlus) {
  EXPECT_TRUE(is_valid_origin("settled/acme/0f3a"));
  for (const char* origin : {"", "a b", "a+b", "a\nb"}) {
    EXPECT_FALSE(is_valid_origin(origin)) << origin;
  }
}

TEST(Receipt, ListsTheProofBeforeTheCheckpoint) {
  const std::array proof{Hash{}, sha256({})};
  EXPECT_EQ(format_receipt(5, proof, "checkpoint\n"),
            "c2sp.org/tlog-proof@v1\nindex 5\n"
            "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=\n"
            "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=\n\ncheckpoint\n");
  EXPECT_EQ(format_receipt(0, {}, "checkpoint\n"),
            "c2sp.org/tlog-proof@v1\nindex 0\n\ncheckpoint\n");
}

class CheckpointTest : public ::testing::Test {
 protected:
  static std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
    return text;
  }

  static std::string signature_line(const std::string& name, const Keyring& signer,
                                    std::string_view text) {
    const Hash key_hash = sha256({name, "\n\x01", signer.public_key()});
    return "— " + name + " " + to_base64(std::string(key_hash.data(), 4) + signer.sign(text)) +
           "\n";
  }

  std::string signed_note(const std::string& text) const {
    return text + "\n" + signature_line(origin, keys, text);
  }

  std::string refusal(std::string_view note) const { return refusal(note, verifier); }
  static std::string refusal(std::string_view note, std::string_view key) {
    const auto opened = open_checkpoint(note, key);
    return opened ? "opened" : opened.error().message;
  }

  testing::ScratchFolder scratch;
  Keyring keys = Keyring::create(scratch / "keys").value();
  Keyring stranger = Keyring::create(scratch / "stranger").value();
  std::string origin = "example.com/log";
  std::string verifier = verifier_key(origin, keys.public_key());
  TreeHead tree{42, sha256({})};
  std::string root = "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=";
  std::string body = origin + "\n42\n" + root + "\n";
  std::string checkpoint = sign_checkpoint(origin, tree, keys);
};

TEST_F(CheckpointTest, IsThreeLinesAndTheirSignature) { EXPECT_EQ(checkpoint, signed_note(body)); }

TEST_F(CheckpointTest, OpensAtEverySize) {
  for (const std::uint64_t size : {0UL, 1UL, std::numeric_limits<std::uint64_t>::max()}) {
    tree.size = size;
    EXPECT_EQ(open_checkpoint(sign_checkpoint(origin, tree, keys), verifier).value(), tree);
  }
}

TEST_F(CheckpointTest, OpensAsPeopleSaveIt) {
  const std::string crlf = replaced(checkpoint, "\n", "\r\n");
  for (const std::string& saved :
       {"\uFEFF" + checkpoint, crlf, checkpoint.substr(0, checkpoint.size() - 1), checkpoint + "\n",
        "\uFEFF" + crlf + "\r\n"}) {
    EXPECT_EQ(refusal(saved), "opened") << saved;
  }
  EXPECT_EQ(refusal(checkpoint, "\uFEFF" + verifier + "\r\n"), "opened");
}

TEST_F(CheckpointTest, IgnoresSignaturesOfOtherKeys) {
  const std::string others = signature_line(origin, stranger, body) + "— witness " +
                             to_base64(std::string(76, 'w')) + "\n";
  EXPECT_EQ(refusal(checkpoint + others), "opened");
  EXPECT_EQ(refusal(body + "\n" + others + signature_line(origin, keys, body)), "opened");
  EXPECT_THAT(refusal(body + "\n" + others), HasSubstr("no signature of the verifier key"));
}

TEST_F(CheckpointTest, RefusesEveryChangedByte) {
  for (std::size_t at = 0; at < checkpoint.size(); ++at) {
    std::string changed = checkpoint;
    changed[at] ^= 1;
    EXPECT_FALSE(open_checkpoint(changed, verifier)) << at;
  }
  EXPECT_THAT(refusal(replaced(checkpoint, "\n42\n", "\n41\n")), HasSubstr("was altered"));
}

TEST_F(CheckpointTest, RefusesAnotherLogOfTheSameKey) {
  EXPECT_THAT(refusal(sign_checkpoint("other", tree, keys)), HasSubstr(R"(of the log "other")"));
  EXPECT_THAT(refusal(signed_note("other\n42\n" + root + "\n")), HasSubstr("of the log"));
}

TEST_F(CheckpointTest, RefusesSignedTextThatIsNoCheckpoint) {
  for (const char* size : {"042", "+42", "-1", "42 ", "4e1", "18446744073709551616"}) {
    EXPECT_THAT(refusal(signed_note(replaced(body, "42", size))), HasSubstr("tree size")) << size;
  }
  EXPECT_THAT(refusal(signed_note(origin + "\n42\nAAAA\n")), HasSubstr("root of 32 bytes"));
  EXPECT_THAT(refusal(signed_note(origin + "\n42\n")), HasSubstr("has 2 lines"));
  EXPECT_THAT(refusal(signed_note(body + "more\n")), HasSubstr("has 4 lines"));
}

TEST_F(CheckpointTest, SaysWhatIsWrongWithAFile) {
  EXPECT_THAT(refusal(" \n"), HasSubstr("is empty"));
  EXPECT_THAT(refusal(body), HasSubstr("not signed"));
  EXPECT_THAT(refusal("\xFF\xFE" + checkpoint), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal(R"({"checkpoint":"..."})"), HasSubstr("this is JSON"));
  EXPECT_THAT(refusal(format_receipt(0, {}, checkpoint)), HasSubstr("this is a receipt"));
  EXPECT_THAT(refusal(replaced(checkpoint, "—", "-")), HasSubstr("em dash"));
  EXPECT_THAT(refusal(checkpoint + "— witness\n"), HasSubstr("line 2 needs a name"));
  EXPECT_THAT(refusal(checkpoint.substr(0, checkpoint.size() - 3)), HasSubstr("base64"));
}

TEST_F(CheckpointTest, TakesAHundredSignaturesAndNoMore) {
  const std::string line = "— witness AAAAAAAA\n";
  for (int count = 1; count < 100; ++count) checkpoint += line;
  EXPECT_EQ(refusal(checkpoint), "opened");
  EXPECT_THAT(refusal(checkpoint + line), HasSubstr("more than 100 signatures"));
}

TEST_F(CheckpointTest, SaysWhatIsWrongWithAVerifierKey) {
  for (const char* key : {"", "log", "log+00000000"}) {
    EXPECT_THAT(refusal(checkpoint, key), HasSubstr("not of the form")) << key;
  }
  EXPECT_THAT(refusal(checkpoint, "key: " + verifier), HasSubstr("has a space"));
  EXPECT_THAT(refusal(checkpoint, "log+123+AAAA"), HasSubstr("8 hex digits"));
  EXPECT_THAT(refusal(checkpoint, verifier.substr(0, verifier.size() - 4)), HasSubstr("Ed25519"));
  EXPECT_THAT(refusal(checkpoint, "x" + verifier), HasSubstr("mistyped"));
}

}  // namespace
}  // namespace settled::ledger
