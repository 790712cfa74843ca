#include "ledger/log/sequencer.h"

#include <gtest/gtest.h>

#include "tests/support/scratch_ledger.h"

namespace settled::ledger {
namespace {

Event event_at(TenantId tenant, Micros time) {
  Event event = testing::set_event(tenant, "note/a", "{}");
  event.time = time;
  return event;
}

TEST(Sequencer, NumbersEachTenantWithoutGapsAndAllByPosition) {
  testing::ScratchLedger ledger;
  ledger.grow(7, 3);
  ledger.grow(2, 1);
  const Record seventh = ledger.append(event_at(7, 0));
  const Record second = ledger.append(event_at(2, 0));
  EXPECT_EQ(seventh.event().seq, 4);
  EXPECT_EQ(seventh.position(), 5);
  EXPECT_EQ(second.event().seq, 2);
  EXPECT_EQ(second.position(), 6);
  EXPECT_EQ(ledger.sequencer().size(3), 0);
}

TEST(Sequencer, HoldsTimeWithinATenantAndRecordsTheClock) {
  testing::ScratchLedger ledger;
  ledger.grow(7, 1);
  ledger.grow(2, 1);
  EXPECT_EQ(ledger.append(event_at(7, 500)).event().clock, 0);
  const Record clamped = ledger.append(event_at(7, 400));
  EXPECT_EQ(clamped.event().time, 500);
  EXPECT_EQ(clamped.event().clock, 400);
  EXPECT_EQ(ledger.append(event_at(2, 400)).event().time, 400);
}

TEST(Sequencer, ResumesSequencePositionTimeAndTree) {
  testing::ScratchLedger ledger;
  ledger.grow(2, 5);
  ledger.grow(7, 30);
  ledger.append(event_at(7, 500));
  ledger.close();
  ledger.open();
  const Record next = ledger.append(event_at(7, 400));
  EXPECT_EQ(next.event().seq, 32);
  EXPECT_EQ(next.position(), 37);
  EXPECT_EQ(next.event().time, 500);

  Frontier tree;
  for (Seq seq = 1; seq <= 32; ++seq) {
    tree.append(leaf_hash(testing::must(ledger.log().read(7, seq)).envelope()));
  }
  EXPECT_EQ(next.node(5), tree.root());
}

}  // namespace
}  // namespace settled::ledger
