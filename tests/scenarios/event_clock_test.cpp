#include <gtest/gtest.h>

#include "api/engine/clock.h"

namespace settled::api {
namespace {

constexpr Micros one_day = 86'400'000'000;
constexpr Micros morning = 20'000 * one_day;

TEST(EventClock, FollowsACorrectionOfUpToADay) {
  EventClock clock;
  EXPECT_EQ(clock.next(morning, 5), morning);
  EXPECT_EQ(clock.next(morning + one_day + 10, 15), morning + one_day + 10);
  EXPECT_EQ(clock.next(morning + 20, 25), morning + 20);
}

TEST(EventClock, KeepsItsOwnPaceThroughALongerLeapForward) {
  EventClock clock;
  EXPECT_EQ(clock.next(morning, 0), morning);
  EXPECT_EQ(clock.next(morning + one_day + 11, 10), morning + 10);
  EXPECT_EQ(clock.next(morning + 400 * one_day, 20), morning + 20);
  EXPECT_EQ(clock.next(morning + 35, 30), morning + 35);
}

TEST(EventClock, FollowsTheMendingOfAClockThatFellFarBehind) {
  EventClock clock;
  EXPECT_EQ(clock.next(morning, 0), morning);
  EXPECT_EQ(clock.next(10, 10), 10);
  EXPECT_EQ(clock.next(morning + 20, 20), morning + 20);
}

TEST(EventClock, TakesALongQuietTimeForNoLeap) {
  EventClock clock;
  EXPECT_EQ(clock.next(morning, 0), morning);
  EXPECT_EQ(clock.next(morning + 30 * one_day, 30 * one_day), morning + 30 * one_day);
}

}  // namespace
}  // namespace settled::api
