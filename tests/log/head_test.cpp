#include "ledger/log/head.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/scratch_ledger.h"

namespace settled::ledger {
namespace {

// A closed ledger of 9 events, and copies of its log and head from when it had 5.
class HeadTest : public ::testing::Test {
 protected:
  HeadTest() {
    ledger.grow(7, 5);
    ledger.close();
    testing::replace_with_copy(older.ledger(), folder.ledger());
    testing::replace_with_copy(older.head(), folder.head());
    ledger.open();
    ledger.grow(7, 9);
    ledger.close();
  }

  std::string refusal() const { return testing::error_of(Log::open(folder, Log::Access::write)); }

  testing::ScratchLedger ledger;
  DataFolder folder = ledger.folder();
  testing::ScratchFolder copies;
  DataFolder older{copies.path()};
};

TEST_F(HeadTest, AnOlderLogIsRefusedEveryTimeWithWhatIsMissing) {
  testing::replace_with_copy(folder.ledger(), older.ledger());
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_EQ(refusal(),
              "the log is cut short: it holds 5 of the 9 events that were written, the last of "
              "which was event 9 of tenant 00000007");
  }
}

TEST_F(HeadTest, AnotherLogOfTheSameLengthIsRefused) {
  testing::ScratchLedger other;
  other.grow(7, 9);
  other.close();
  testing::replace_with_copy(folder.ledger(), other.folder().ledger());
  EXPECT_EQ(refusal(), "event 9 of tenant 00000007 is not the event that the head file names");
}

TEST_F(HeadTest, AHeadThatFellBehindCatchesUp) {
  testing::replace_with_copy(folder.head(), older.head());
  ledger.open();
  EXPECT_EQ(testing::must(read_head(folder.head())).value().position, 9);
}

TEST_F(HeadTest, AMissingHeadIsNoticedAndWrittenAgain) {
  std::filesystem::remove(folder.head());
  ledger.open();
  EXPECT_FALSE(ledger.log().has_head());
  EXPECT_EQ(testing::must(read_head(folder.head())).value().seq, 9);
}

TEST_F(HeadTest, ADamagedHeadIsRefused) {
  std::string bytes = testing::read_file(folder.head());
  bytes[0] = 1;
  testing::write_file(folder.head(), bytes);
  EXPECT_THAT(refusal(), ::testing::HasSubstr("head is damaged"));
}

TEST_F(HeadTest, ASecondWriterIsRefusedAndAnInspectorIsNot) {
  ledger.open();
  ledger.grow(7, 10);
  EXPECT_THAT(refusal(), ::testing::HasSubstr("LOCK"));
  const Log inspector = testing::must(Log::open(folder, Log::Access::inspect));
  EXPECT_EQ(testing::must(inspector.tenants()).at(0).size, 10);
}

}  // namespace
}  // namespace settled::ledger
