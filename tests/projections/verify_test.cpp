#include "replay/verify.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ledger/log/checkpoint.h"
#include "ledger/log/stored_tree.h"
#include "projections/fold.h"
#include "projections/tables.h"
#include "tests/projections/raw_log.h"
#include "tests/support/scratch_ledger.h"

namespace settled::replay {
namespace {

using ledger::Record;
using testing::error_of;
using ::testing::HasSubstr;
using testing::must;
using testing::RawLog;

std::string verdict_on(const ledger::DataFolder& folder) {
  const auto inspection = Inspection::open(folder);
  return inspection ? error_of(verify(*inspection, nullptr)) : inspection.error().message;
}

std::filesystem::path newest_file(const std::filesystem::path& folder, std::string_view extension) {
  std::filesystem::path newest;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() == extension) newest = std::max(newest, file.path());
  }
  return newest;
}

void flip_byte(const std::filesystem::path& file, std::size_t offset) {
  std::string bytes = testing::read_file(file);
  bytes.at(offset) = static_cast<char>(~bytes.at(offset));
  testing::write_file(file, bytes);
}

void alter_actor(std::string& bytes) { bytes.replace(bytes.find("m-alice"), 7, "m-oscar"); }

void alter_actor_and_tag(std::string& bytes) {
  alter_actor(bytes);
  Record record;
  must(record.load(bytes));
  bytes.replace(sizeof(Position), sizeof(ledger::LeafTag),
                ledger::leaf_hash(record.envelope()).data(), sizeof(ledger::LeafTag));
}

// A closed ledger with projections: 40 events of tenant 7, then 3 of tenant 9.
class VerifyTest : public ::testing::Test {
 protected:
  VerifyTest() {
    ledger.grow(7, 40);
    ledger.grow(9, 3);
    must(rebuild(folder, ledger.log(), nullptr));
    ledger.close();
  }

  void edit(Seq seq, void (*change)(std::string&)) const {
    RawLog raw(folder);
    std::string bytes = raw.get(7, seq);
    change(bytes);
    raw.put(7, seq, bytes);
  }

  std::string verdict() const { return verdict_on(folder); }

  testing::ScratchLedger ledger;
  ledger::DataFolder folder = ledger.folder();
};

TEST_F(VerifyTest, PassesASoundLedgerWithProjectionsThatAreBehindOrGone) {
  ledger.open();
  ledger.grow(7, 50);
  const Verified verified = must(verify(must(Inspection::open(folder)), nullptr));
  EXPECT_EQ(verified.projected_events, 43);
  EXPECT_EQ(verified.tenants.at(0).name, "acme");
  EXPECT_EQ(verified.tenants.at(0).tree.root,
            must(ledger::StoredTree(ledger.log(), 7, 50).frontier()).root());
  std::filesystem::remove_all(folder.projections());
  EXPECT_EQ(verdict(), "no error");
}

TEST_F(VerifyTest, NamesAnAlteredEnvelope) {
  edit(20, alter_actor);
  EXPECT_EQ(verdict(),
            "event 20 of tenant 00000007 was altered: its envelope does not match its hash");
}

TEST_F(VerifyTest, NamesTheRangeOfAnAlteredEnvelopeWithItsTagRecomputed) {
  edit(20, alter_actor_and_tag);
  EXPECT_THAT(verdict(), HasSubstr("one of events 17 to 32 of tenant 00000007 was altered"));
}

TEST_F(VerifyTest, NamesAnAlteredPart) {
  edit(20, [](std::string& bytes) { bytes.replace(bytes.rfind("20}"), 2, "99"); });
  EXPECT_THAT(verdict(), HasSubstr("event 20 of tenant 00000007 was altered: its part 1 (config) "
                                   "does not match"));
}

TEST_F(VerifyTest, NamesADroppedPart) {
  edit(20, [](std::string& bytes) {
    constexpr std::size_t size_and_salt = 20;
    bytes.resize(bytes.rfind(R"({"value")") - size_and_salt);
    bytes += "\xff\xff\xff\xff";
  });
  EXPECT_THAT(verdict(),
              HasSubstr("event 20 of tenant 00000007 was altered: its part 1 (config) is gone"));
}

TEST_F(VerifyTest, NamesATruncatedRecord) {
  edit(20, [](std::string& bytes) { bytes.pop_back(); });
  EXPECT_THAT(verdict(), HasSubstr("event 20 of tenant 00000007 is damaged"));
}

TEST_F(VerifyTest, NamesAnAlteredPosition) {
  edit(20, [](std::string& bytes) { bytes[0] = 3; });
  EXPECT_THAT(verdict(), HasSubstr("event 20 of tenant 00000007 was altered: its commit position"));
}

TEST_F(VerifyTest, NamesTheRangeOfAnAlteredTreeNode) {
  edit(32, [](std::string& bytes) {
    Record record;
    must(record.load(bytes));
    ++bytes[bytes.find(ledger::bytes_of(record.node(5)))];
  });
  EXPECT_THAT(verdict(), HasSubstr("one of events 1 to 32 of tenant 00000007 was altered"));
}

TEST_F(VerifyTest, NamesADeletedEvent) {
  RawLog(folder).erase(7, 20);
  EXPECT_EQ(verdict(), "event 20 of tenant 00000007 is missing");
}

TEST_F(VerifyTest, CountsWhatIsGoneFromTheEndOfAnyTenant) {
  RawLog(folder).erase(7, 40);
  EXPECT_THAT(verdict(), HasSubstr("it holds 42 of the 43 events"));
}

TEST_F(VerifyTest, NamesSwappedEvents) {
  {
    RawLog raw(folder);
    const std::string first = raw.get(7, 20);
    raw.put(7, 20, raw.get(7, 21));
    raw.put(7, 21, first);
  }
  EXPECT_EQ(verdict(),
            "event 20 of tenant 00000007 is damaged: its envelope says that it is event 21 of "
            "tenant 00000007");
}

TEST_F(VerifyTest, NamesAnEventAddedAmongTheOthers) {
  ledger.open();
  ledger::Frontier tree = must(ledger::StoredTree(ledger.log(), 7, 40).frontier());
  ledger.close();
  ledger::Event event = testing::set_event(7, "note/added", "{}");
  event.seq = 41;
  RawLog(folder).put(7, 41, Record::make(event, 41, tree).bytes());
  EXPECT_THAT(verdict(), HasSubstr("event 1 of tenant 00000009 was altered: its commit position"));
}

TEST_F(VerifyTest, NamesAnEventAddedFarBeyondTheEnd) {
  RawLog(folder).put(7, Seq{1} << 60, "x");
  EXPECT_THAT(verdict(), HasSubstr("event 1152921504606846976 of tenant 00000007"));
}

TEST_F(VerifyTest, NamesWhatAFlippedByteCutsFromTheWriteAheadLog) {
  ledger.open();
  for (Seq size = 41; size <= 49; ++size) ledger.grow(7, size);
  const testing::ScratchFolder scratch;
  const ledger::DataFolder crashed{scratch / "data"};
  testing::replace_with_copy(crashed.root, folder.root);
  ASSERT_EQ(verdict_on(crashed), "no error");

  const auto file = newest_file(crashed.ledger(), ".log");
  flip_byte(file, std::filesystem::file_size(file) / 2);
  EXPECT_THAT(verdict_on(crashed), HasSubstr("it holds 47 of the 52 events that were written, the "
                                             "last of which was event 49 of tenant 00000007"));
  EXPECT_FALSE(ledger::Log::open(crashed, ledger::Log::Access::write));
}

TEST_F(VerifyTest, NamesADriftedRowWhichARebuildMends) {
  {
    using projections::Disk;
    Disk disk = must(
        Disk::open(folder.projections(), Disk::Access::write, projections::store_options.layout));
    projections::Tail tail;
    tail.put(projections::RowKey(7, projections::Table::setting, "note/20"), "drifted!{}");
    must(disk.ingest(tail, must(disk.folded())));
  }
  EXPECT_THAT(verdict(),
              HasSubstr("differ from a replay in the setting note/20 of tenant 00000007"));
  ledger.open();
  EXPECT_EQ(must(rebuild(folder, ledger.log(), nullptr)), 43);
  EXPECT_EQ(verdict(), "no error");
}

TEST_F(VerifyTest, NamesProjectionsOfAnotherLedgerWhichAStartRebuilds) {
  testing::ScratchLedger other;
  other.grow(7, 40);
  testing::replace_with_copy(other.folder().projections(), folder.projections());
  const auto names_the_event = HasSubstr("event 40 of tenant 00000007 that this log does not hold");
  EXPECT_THAT(verdict_on(other.folder()), names_the_event);

  std::string cause;
  must(open_projections(
      other.folder(), other.log(), [&](const Error& error) { cause = error.message; }, nullptr));
  EXPECT_THAT(cause, names_the_event);
  EXPECT_EQ(verdict_on(other.folder()), "no error");
}

TEST_F(VerifyTest, NamesWhatOnlyTheProjectionsShowToBeLostAndKeepsThem) {
  const testing::ScratchFolder scratch;
  const ledger::DataFolder older{scratch / "data"};
  testing::replace_with_copy(older.root, folder.root);
  ledger.open();
  ledger.grow(7, 45);
  must(rebuild(folder, ledger.log(), nullptr));
  testing::replace_with_copy(older.projections(), folder.projections());

  const auto names_the_loss = HasSubstr("it lacks events 41 to 45 of tenant 00000007");
  const auto log = must(ledger::Log::open(older, ledger::Log::Access::write));
  EXPECT_THAT(error_of(open_projections(older, log, nullptr, nullptr)), names_the_loss);
  EXPECT_THAT(verdict_on(older), names_the_loss);
  must(rebuild(older, log, nullptr));
  EXPECT_EQ(verdict_on(older), "no error");
}

TEST_F(VerifyTest, SeesNoGapBesideAWriterThatRetiresItsWriteAheadLogs) {
  std::filesystem::remove_all(folder.projections());
  RawLog raw(folder);
  const auto append = [&] {
    const Record record = ledger.sequencer().next(testing::set_event(7, "note/a", "{}"));
    raw.put(7, record.event().seq, record.bytes());
  };
  for (int round = 0; round < 100; ++round) {
    append();
    raw.begin_flush();
    append();
    ASSERT_EQ(verdict(), "no error");
  }
}

// Two tables of many blocks each, on two levels: events 1 to 500, and 501 to 1000.
class VerifyTables : public ::testing::Test {
 protected:
  VerifyTables() {
    ledger.grow(7, 500);
    ledger.close();
    RawLog(ledger.folder()).compact();
    older = newest_file(ledger.folder().ledger(), ".sst");
    ledger.open();
    ledger.grow(7, 1000);
    ledger.close();
    newer = newest_file(ledger.folder().ledger(), ".sst");
  }

  // Asserts that verify names exactly the events that can no longer be read, and returns the first.
  Seq expect_named_damage(const std::filesystem::path& table, std::size_t offset) const {
    flip_byte(table, offset);
    const auto log = must(ledger::Log::open(ledger.folder(), ledger::Log::Access::inspect));
    std::vector<Seq> lost;
    for (Seq seq = 1; seq <= 1000; ++seq) {
      if (!log.read(7, seq)) lost.push_back(seq);
    }
    EXPECT_THAT(verdict_on(ledger.folder()),
                HasSubstr(fmt::format("cannot read events {} to {} of tenant 00000007", lost.at(0),
                                      lost.back())));
    return lost.at(0);
  }

  testing::ScratchLedger ledger;
  std::filesystem::path older;
  std::filesystem::path newer;
};

TEST_F(VerifyTables, NamesTheFirstBlockOfTheLog) { EXPECT_EQ(expect_named_damage(older, 10), 1); }

TEST_F(VerifyTables, NamesTheFirstBlockOfALaterTable) {
  EXPECT_EQ(expect_named_damage(newer, 10), 501);
}

TEST_F(VerifyTables, NamesAMiddleBlock) {
  EXPECT_GT(expect_named_damage(older, std::filesystem::file_size(older) / 2), 100);
}

TEST_F(VerifyTables, NamesTheLastBlock) {
  const auto last = must(ledger::Log::open(ledger.folder(), ledger::Log::Access::inspect));
  const Record record = must(last.read(7, 1000));
  // A salt is random, so compression leaves it as it is.
  const std::string_view salt = record.event().parts.at(0).salt.substr(4, 8);
  EXPECT_GT(expect_named_damage(newer, testing::read_file(newer).find(salt)), 950);
}

// Long enough to be checked in several segments at once.
TEST(VerifySegments, NamesTheEarliestOfSeveralFaultsAndRebuildsWhatALiveFoldMakes) {
  testing::ScratchLedger ledger;
  ledger.grow(7, 40'000);
  ledger.grow(9, 100);
  {
    auto store = must(open_projections(ledger.folder(), ledger.log(), nullptr, nullptr));
    ledger.grow(7, 40'100);
    must(ledger.log().scan(7, 40'001, 40'100,
                           [&](const Record& each) { return store.fold({&each, 1}); }));
  }
  ledger.close();
  ASSERT_EQ(verdict_on(ledger.folder()), "no error");

  for (const Seq seq : {39'000, 14'000, 13'400}) {
    {
      RawLog raw(ledger.folder());
      std::string bytes = raw.get(7, seq);
      alter_actor(bytes);
      raw.put(7, seq, bytes);
    }
    EXPECT_THAT(verdict_on(ledger.folder()),
                HasSubstr(fmt::format("event {} of tenant 00000007", seq)));
  }
}

// Histories that are sound in themselves, against a checkpoint over 20 events.
class VerifyCheckpoint : public ::testing::Test {
 protected:
  VerifyCheckpoint() {
    write_history(kept, 20);
    const auto root = must(ledger::StoredTree(kept.log(), 7, 20).frontier()).root();
    checkpoint = ledger::sign_checkpoint(ledger::origin(7, 1), {20, root}, keys);
  }

  void write_history(testing::ScratchLedger& ledger, Seq size) const {
    ledger.append(testing::genesis_event(7, keys.public_key()));
    ledger.grow(7, size);
  }

  Result<Seq> extends(const testing::ScratchLedger& ledger) const {
    const Inspection inspection = must(Inspection::open(ledger.folder()));
    return verify_extends(inspection.log, must(verify(inspection, nullptr)), checkpoint);
  }

  testing::ScratchLedger kept;
  testing::ScratchLedger other;
  ledger::Keyring keys = must(ledger::Keyring::create(kept.folder().keys()));
  std::string checkpoint;
};

TEST_F(VerifyCheckpoint, PassesALogThatGrew) {
  kept.grow(7, 70);
  EXPECT_EQ(must(extends(kept)), 20);
}

TEST_F(VerifyCheckpoint, NamesARewrittenHistory) {
  write_history(other, 30);
  EXPECT_THAT(error_of(extends(other)),
              HasSubstr("the first 20 events of tenant 00000007 are not those"));
}

TEST_F(VerifyCheckpoint, NamesTheEventsThatAShorterHistoryLacks) {
  write_history(other, 12);
  EXPECT_THAT(error_of(extends(other)),
              HasSubstr("events 13 to 20 of tenant 00000007 are missing"));
}

TEST_F(VerifyCheckpoint, RefusesAHistoryUnderAnotherKey) {
  const auto other_keys = must(ledger::Keyring::create(other.folder().keys()));
  other.append(testing::genesis_event(7, other_keys.public_key()));
  other.grow(7, 20);
  EXPECT_THAT(error_of(extends(other)), HasSubstr("sign"));
}

TEST_F(VerifyCheckpoint, RefusesAHistoryWhoseKeyIsMalformed) {
  other.grow(7, 20);
  EXPECT_FALSE(extends(other));
}

}  // namespace
}  // namespace settled::replay
