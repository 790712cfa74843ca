#include "ledger/rules/time.h"

#include <gtest/gtest.h>

namespace settled::rules {
namespace {

std::string in_utc(std::string_view text, DayEdge edge = DayEdge::start) {
  const auto time = parse_time(text, edge);
  return time ? format_time(*time) : "refused";
}

TEST(Time, CountsMicrosecondsSince1970) {
  EXPECT_EQ(parse_time("1970-01-01T00:00:01.000002Z", DayEdge::end), 1'000'002);
  EXPECT_EQ(parse_time("2001-09-09T01:46:40Z", DayEdge::end), 1'000'000'000'000'000);
  EXPECT_EQ(format_time(-1), "1969-12-31T23:59:59.999999Z");
}

TEST(Time, ADateIsItsFirstOrLastMoment) {
  EXPECT_EQ(in_utc("2028-02-29", DayEdge::start), "2028-02-29T00:00:00.000000Z");
  EXPECT_EQ(in_utc("2028-02-29", DayEdge::end), "2028-02-29T23:59:59.999999Z");
  EXPECT_EQ(in_utc("2028-02-29T00:00:00Z", DayEdge::end), "2028-02-29T00:00:00.000000Z");
  EXPECT_EQ(in_utc("9999-12-31", DayEdge::end), "9999-12-31T23:59:59.999999Z");
}

TEST(Time, AppliesTheOffset) {
  EXPECT_EQ(in_utc("2027-01-01T00:30:00+05:45"), "2026-12-31T18:45:00.000000Z");
  EXPECT_EQ(in_utc("2027-08-09T23:00:00-08:00"), "2027-08-10T07:00:00.000000Z");
}

TEST(Time, CutsAFractionToMicroseconds) {
  EXPECT_EQ(in_utc("2027-01-01T00:00:00.5Z"), "2027-01-01T00:00:00.500000Z");
  EXPECT_EQ(in_utc("2027-01-01T00:00:00.999999999Z"), "2027-01-01T00:00:00.999999Z");
}

TEST(Time, TakesCommonSpellings) {
  EXPECT_EQ(in_utc("2027-01-01t09:30z"), "2027-01-01T09:30:00.000000Z");
  EXPECT_EQ(in_utc("2027-01-01 09:30:00+0100"), "2027-01-01T08:30:00.000000Z");
  EXPECT_EQ(in_utc("2016-12-31T23:59:60Z"), "2017-01-01T00:00:00.000000Z");
}

TEST(Time, RefusesWhatIsAmbiguousOrImpossible) {
  for (const std::string_view text :
       {"", "yesterday", "2027-01-01T09:30:00", "2027-02-29", "2027-13-01", "2027-01-00",
        "2027-1-1", "2027-01-01T24:00:00Z", "2027-01-01T09:60:00Z", "2027-01-01T09:30:00.Z",
        "2027-01-01T09:30:00+24:00", "2027-01-01Z", "2027-01-01\n"}) {
    EXPECT_EQ(in_utc(text), "refused") << text;
  }
}

}  // namespace
}  // namespace settled::rules
