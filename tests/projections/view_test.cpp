#include "projections/view.h"

#include <gtest/gtest.h>

#include "projections/fold.h"
#include "tests/projections/open_store.h"
#include "tests/support/scratch_ledger.h"

namespace settled::projections {
namespace {

class ViewTest : public ::testing::Test {
 protected:
  ViewTest() { commit(testing::genesis_event(7)); }

  void commit(ledger::Event event) {
    const ledger::Record record = ledger.append(std::move(event));
    testing::must(store.fold({&record, 1}));
  }

  std::string config_at(Seq seq) const {
    return std::string(View(ledger.log(), store, 7, seq).find("note/a").config);
  }

  testing::ScratchLedger ledger;
  Store store = testing::must(open_store(ledger.folder().projections(), store_options));
};

TEST_F(ViewTest, ReadsThePastFromTheLog) {
  commit(testing::set_event(7, "note/a", "[2]"));
  commit({.tenant = 7, .changes = {{.key = "note/a", .action = Action::remove}}});
  commit(testing::set_event(7, "note/a", "[4]"));
  EXPECT_EQ(config_at(1), "");
  EXPECT_EQ(config_at(2), "[2]");
  EXPECT_EQ(config_at(3), "");
  EXPECT_EQ(config_at(4), "[4]");
}

TEST_F(ViewTest, AnEventThatNamesAKeyTwiceReadsTheSameOnceItIsPast) {
  ledger::Event event = testing::set_event(7, "note/a", "[2]");
  event.changes.insert(event.changes.begin(), {.key = "note/a", .action = Action::remove});
  event.changes.push_back({.key = "note/a", .action = Action::act});
  commit(event);
  EXPECT_EQ(config_at(2), "[2]");
  commit(testing::set_event(7, "note/a", "[3]"));
  EXPECT_EQ(config_at(2), "[2]");
}

TEST_F(ViewTest, AScanOfThePastFindsTheFewKeysThatThereWere) {
  const auto create = [&](int first, int step) {
    std::vector<std::string> keys;
    for (int n = first; n < 2000; n += step) keys.push_back(fmt::format("note/{}", n));
    ledger::Event event{.tenant = 7};
    const ledger::PartNumber config = event.add_part(PartType::config, "{}");
    for (const std::string& key : keys)
      event.changes.push_back({.key = key, .action = Action::create, .config = config});
    commit(event);
  };
  create(1000, 300);
  create(1001, 2);
  const auto listed = [&](std::string_view from) {
    std::string keys;
    View(ledger.log(), store, 7, 2).scan("note/", from, [&](std::string_view key, const auto&) {
      keys.append(key).append(" ");
      return true;
    });
    return keys;
  };
  EXPECT_EQ(listed("note/"), "note/1000 note/1300 note/1600 note/1900 ");
  EXPECT_EQ(listed("note/1301"), "note/1600 note/1900 ");
}

TEST_F(ViewTest, AFailedReadIsAFaultOfTheViewThatItCameFrom) {
  const View now(ledger.log(), store, 7, 1);
  EXPECT_EQ(View(now, 1).record(2), nullptr);
  EXPECT_EQ(now.fault().value().message, "event 2 of tenant 00000007 is missing");
}

}  // namespace
}  // namespace settled::projections
