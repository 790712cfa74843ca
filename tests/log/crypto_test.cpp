#include "ledger/log/crypto.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <set>
#include <string>
#include <thread>

namespace settled::ledger {
namespace {

TEST(Sha256, MatchesFips180Examples) {
  EXPECT_EQ(to_hex(bytes_of(sha256({}))),
            "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  EXPECT_EQ(to_hex(bytes_of(sha256({"abc"}))),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(to_hex(bytes_of(sha256({std::string(1'000'000, 'a')}))),
            "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

TEST(Sha256, IgnoresWhereThePiecesAreCut) {
  const std::string text = std::string(100, 'x') + std::string(100, '\0');
  for (std::size_t cut = 0; cut <= text.size(); ++cut) {
    EXPECT_EQ(sha256({text.substr(0, cut), {}, text.substr(cut)}), sha256({text})) << cut;
  }
}

TEST(HmacSha256, MatchesRfc4231) {
  EXPECT_EQ(to_hex(bytes_of(hmac_sha256("Jefe", "what do ya want for nothing?"))),
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
}

TEST(HmacSha256, TakesAnEmptyKeyAndMessage) {
  EXPECT_EQ(to_hex(bytes_of(hmac_sha256({}, {}))),
            "b613679a0814d9ec772f95d778c35fc5ff1697c493715653c6c712144292c5ad");
}

TEST(Random, NeverRepeatsAcrossRefillsOrThreads) {
  std::array<std::set<std::string>, 2> drawn;
  const auto draw = [](std::set<std::string>& salts) {
    for (int count = 0; count < 2000; ++count) salts.insert(random_bytes(17));
  };
  std::thread other(draw, std::ref(drawn[0]));
  draw(drawn[1]);
  other.join();
  drawn[0].merge(drawn[1]);
  EXPECT_EQ(drawn[0].size(), 4000U);
}

TEST(Random, FillsAllOfALargeRequest) {
  const std::string bytes = random_bytes(20'000);
  EXPECT_EQ(bytes.size(), 20'000U);
  EXPECT_FALSE(bytes.contains(std::string(12, '\0')));
}

TEST(Random, AForkedChildDrawsItsOwnBytes) {
  EXPECT_NE(random_number(), random_number());  // The buffer is now in use.
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  const std::uint64_t own = random_number();
  if (child == 0) _exit(write(ends[1], &own, sizeof own) > 0 ? 0 : 1);
  close(ends[1]);
  std::uint64_t childs = own;
  EXPECT_GT(read(ends[0], &childs, sizeof childs), 0);
  close(ends[0]);
  waitpid(child, nullptr, 0);
  EXPECT_NE(childs, own);
}

TEST(Hex, WritesLowercaseAndReadsEitherCase) {
  const std::string bytes("\x00\x9f\xab\xff", 4);
  EXPECT_EQ(to_hex(bytes), "009fabff");
  EXPECT_EQ(from_hex("009fABff"), bytes);
  EXPECT_EQ(from_hex(""), "");
}

TEST(Hex, RefusesOtherText) {
  for (const char* text : {"0", "abc", "0g", "0x00", " 0", "-1", "é"}) {
    EXPECT_EQ(from_hex(text), std::nullopt) << text;
  }
}

TEST(Base64, MatchesRfc4648) {
  const std::array encoded{"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
  for (std::size_t size = 0; size < encoded.size(); ++size) {
    const std::string bytes("foobar", size);
    EXPECT_EQ(to_base64(bytes), encoded[size]);
    EXPECT_EQ(from_base64(encoded[size]), bytes);
  }
}

TEST(Base64, KeepsEveryByteValueAtEveryLength) {
  std::string bytes;
  for (int value = 255; value >= 0; --value) {
    bytes += static_cast<char>(value);
    EXPECT_EQ(from_base64(to_base64(bytes)), bytes);
  }
}

TEST(Base64, RefusesEveryOtherSpelling) {
  for (const char* text :
       {"Zg", "Zg=", "Zh==", "Z===", "====", "Zg==Zg==", "Zm9v\n", "    Zm9v", "    ", "-_-_"}) {
    EXPECT_EQ(from_base64(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace settled::ledger
