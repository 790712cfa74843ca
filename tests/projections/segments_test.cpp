#include "replay/segments.h"

#include <gtest/gtest.h>

#include <array>

#include "tests/support/scratch_ledger.h"

namespace settled::replay {
namespace {

constexpr std::array<Stretch, 4> some_stretches{{{1, 1, 250}, {2, 8, 7}, {3, 40, 41}, {4, 1, 99}}};

TEST(Segments, CoverEachEventOnceAndTakeTheirTurnsInOrder) {
  std::vector<std::pair<TenantId, Seq>> expected;
  for (const auto [tenant, first, last] : some_stretches) {
    for (Seq seq = first; seq <= last; ++seq) expected.emplace_back(tenant, seq);
  }
  for (const std::uint64_t longest : {1, 7, 100, 351, 1000}) {
    std::vector<std::pair<TenantId, Seq>> seen;
    const auto note = [&](const Segment& segment, const AwaitTurn& await_turn) {
      Result<> turn = await_turn();
      const std::size_t before = seen.size();
      for (const auto [tenant, first, last] : segment) {
        for (Seq seq = first; seq <= last; ++seq) seen.emplace_back(tenant, seq);
      }
      EXPECT_LE(seen.size() - before, longest);
      return turn;
    };
    testing::must(for_each_segment(some_stretches, longest, nullptr, note));
    EXPECT_EQ(seen, expected) << longest;
  }
}

TEST(Segments, GiveNoTurnAfterAFailureAndReportTheFirst) {
  Seq reached = 0;
  const auto fail_from_100 = [&](const Segment& segment, const AwaitTurn& await_turn) -> Result<> {
    const Seq seq = segment.front().first;
    if (seq == 100 || seq == 101) return fail("at {}", seq);
    SETTLED_TRY(await_turn());
    reached = seq;
    return {};
  };
  EXPECT_EQ(testing::error_of(for_each_segment(some_stretches, 1, nullptr, fail_from_100)),
            "at 100");
  EXPECT_EQ(reached, 99);
}

}  // namespace
}  // namespace settled::replay
