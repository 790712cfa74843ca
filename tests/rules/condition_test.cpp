#include "ledger/rules/condition.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <boost/json/monotonic_resource.hpp>

#include <algorithm>
#include <array>
#include <string>

#include "ledger/json/parse.h"

namespace settled::rules {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view no_config;

bool condition_holds(std::string_view when, std::string_view before, std::string_view after) {
  const json::Value old_config = json::parse_trusted(before.empty() ? "null" : before);
  const json::Value new_config = json::parse_trusted(after.empty() ? "null" : after);
  return Condition::compile(json::parse_trusted(when))
      .value()
      .holds(before.empty() ? nullptr : &old_config, after.empty() ? nullptr : &new_config);
}

// Every `change` that holds at `path`.
std::string changes_at(std::string_view path, std::string_view before, std::string_view after) {
  std::string names;
  for (const char* name : {"changed", "increased", "decreased", "enabled", "disabled", "added",
                           "removed", "item-added", "item-removed"}) {
    if (condition_holds(fmt::format(R"({{"path":"{}","change":"{}"}})", path, name), before,
                        after)) {
      names.append(names.empty() ? "" : " ").append(name);
    }
  }
  return names;
}

std::string changes_of(std::string_view before, std::string_view after) {
  return changes_at("", before, after);
}

// "<code> at <path>".
std::string compile_verdict(std::string_view when) {
  const auto condition = Condition::compile(json::parse_trusted(when));
  return condition ? "compiled" : condition.error().code + " at " + condition.error().path;
}

TEST(Condition, SeesNoChangeBetweenEqualValues) {
  EXPECT_EQ(changes_of("1", "1.0"), "");
  EXPECT_EQ(changes_of("true", "true"), "");
  EXPECT_EQ(changes_of(R"({"a":1,"b":[2]})", R"({"b":[2],"a":1})"), "");
  EXPECT_EQ(changes_of(no_config, no_config), "");
}

TEST(Condition, ComparesNumbersOnlyWithNumbers) {
  EXPECT_EQ(changes_of("1", "1.5"), "changed increased");
  EXPECT_EQ(changes_of("9007199254740991", "9007199254740990"), "changed decreased");
  EXPECT_EQ(changes_of("1", R"("2")"), "changed");
  EXPECT_EQ(changes_of(no_config, "1"), "changed added");
}

TEST(Condition, TakesOnlyTrueForEnabled) {
  EXPECT_EQ(changes_of("false", "true"), "changed enabled");
  EXPECT_EQ(changes_of(no_config, "true"), "changed enabled added");
  EXPECT_EQ(changes_of("true", "1"), "changed disabled");
  EXPECT_EQ(changes_of("true", no_config), "changed disabled removed");
  EXPECT_EQ(changes_of("false", no_config), "changed removed");
}

TEST(Condition, TellsNullFromAbsent) {
  EXPECT_EQ(changes_at("/a", "{}", R"({"a":null})"), "changed added");
  EXPECT_TRUE(condition_holds(R"({"path":"/a","equals":null})", "{}", R"({"a":null})"));
  EXPECT_FALSE(condition_holds(R"({"path":"/a","equals":null})", "{}", "{}"));
}

TEST(Condition, KnowsElementsByValue) {
  EXPECT_EQ(changes_of("[1]", "[2,1]"), "changed item-added");
  EXPECT_EQ(changes_of("[1,2]", "[2]"), "changed item-removed");
  EXPECT_EQ(changes_of("[1]", R"(["1"])"), "changed item-added item-removed");
  EXPECT_EQ(changes_of(R"([1,{"a":1,"b":2}])", R"([{"b":2,"a":1},1,1])"), "changed");
}

TEST(Condition, KnowsMembersByName) {
  EXPECT_EQ(changes_of(R"({"a":1})", R"({"a":2})"), "changed");
  EXPECT_EQ(changes_of(R"({"a":1})", R"({"a":1,"b":1})"), "changed item-added");
  EXPECT_EQ(changes_of(R"({"a":1})", "{}"), "changed item-removed");
}

TEST(Condition, CountsAnAbsentOrOtherSideAsEmpty) {
  EXPECT_EQ(changes_of(no_config, "[1]"), "changed added item-added");
  EXPECT_EQ(changes_of(no_config, "[]"), "changed added");
  EXPECT_EQ(changes_of(R"({"a":1})", no_config), "changed removed item-removed");
  EXPECT_EQ(changes_of("[1]", "null"), "changed item-removed");
  EXPECT_EQ(changes_of("[1]", R"({"0":1})"), "changed item-added item-removed");
}

// Comparing each element with each would run into the test's time limit.
TEST(Condition, ComparesLongArraysWithoutPairingAllElements) {
  json::Value before = json::Array();
  for (int number = 0; number < 300'000; ++number) before.get_array().emplace_back(number);
  json::Value after = before;
  std::ranges::reverse(after.get_array());
  const Condition added =
      Condition::compile(json::parse_trusted(R"({"path":"","change":"item-added"})")).value();
  EXPECT_FALSE(added.holds(&before, &after));
}

TEST(Condition, FollowsPointers) {
  EXPECT_EQ(changes_at("/a~1b/~0/", R"({"a/b":{"~":{"":1}}})", R"({"a/b":{"~":{"":2}}})"),
            "changed increased");
  EXPECT_EQ(changes_at("/1", "[0,1]", "[5,0]"), "changed decreased");
  for (const char* no_index : {"/01", "/-", "/+1", "/1x", "/", "/2", "/1/a"}) {
    EXPECT_EQ(changes_at(no_index, "[0,1]", "[5,0]"), "") << no_index;
  }
}

TEST(Condition, MatchesAStarOnEitherSide) {
  EXPECT_EQ(changes_at("/*", R"({"a":1,"b":1})", R"({"b":2,"c":1})"),
            "changed increased added removed");
  EXPECT_EQ(changes_at("/*/on", R"([{"on":true},{"on":true}])", R"([{"on":true}])"),
            "changed disabled removed");
  EXPECT_EQ(changes_at("/*/*", no_config, R"({"a":[],"b":[true]})"), "changed enabled added");
  EXPECT_EQ(changes_at("/*", "1", "2"), "");
}

TEST(Condition, VisitsEachMatchOfManyStarsOnce) {
  std::string stars;
  for (int depth = 0; depth < 60; ++depth) stars += "/*";
  const std::string nested = std::string(60, '[') + "1" + std::string(60, ']');
  EXPECT_EQ(changes_at(stars, nested, nested), "");
}

TEST(Condition, ReadsEqualsAndExistsAfterAndWasBefore) {
  const auto holds = [](std::string_view when) {
    return condition_holds(when, R"({"mode":"on","old":1})", R"({"mode":{"a":1,"b":2}})");
  };
  EXPECT_TRUE(holds(R"({"path":"/mode","equals":{"b":2,"a":1}})"));
  EXPECT_FALSE(holds(R"({"path":"/mode","equals":"on"})"));
  EXPECT_TRUE(holds(R"({"was":"on","path":"/mode"})"));
  EXPECT_FALSE(holds(R"({"path":"/mode/a","was":1})"));
  EXPECT_TRUE(holds(R"({"path":"/mode","exists":true})"));
  EXPECT_FALSE(holds(R"({"path":"/old","exists":true})"));
  EXPECT_TRUE(holds(R"({"path":"/never/there","exists":false})"));
  EXPECT_FALSE(holds(R"({"path":"/never/*","exists":false})"));
}

TEST(Condition, Combines) {
  const std::string yes = R"({"path":"","exists":true})";
  const std::string no = R"({"not":)" + yes + "}";
  const auto holds = [](std::string_view name, std::string_view first, std::string_view second) {
    return condition_holds(fmt::format(R"({{"{}":[{},{}]}})", name, first, second), "{}", "{}");
  };
  EXPECT_TRUE(holds("all", yes, yes));
  EXPECT_FALSE(holds("all", yes, no));
  EXPECT_TRUE(holds("any", no, yes));
  EXPECT_FALSE(holds("any", no, no));
}

TEST(Condition, OutlivesTheMemoryOfItsSource) {
  const json::Value wanted = "a string too long to be stored inline";
  std::array<unsigned char, 1024> memory{};
  const Condition condition = [&] {
    boost::json::monotonic_resource arena(memory.data(), memory.size());
    const json::Value when({{"path", ""}, {"equals", wanted}}, &arena);
    return Condition::compile(when).value();
  }();
  memory.fill(0);
  EXPECT_TRUE(condition.holds(nullptr, &wanted));
}

TEST(Condition, RefusesAllElseAtItsPlace) {
  EXPECT_EQ(compile_verdict("true"), "invalid_type at ");
  EXPECT_EQ(compile_verdict("{}"), "invalid_union at ");
  EXPECT_EQ(compile_verdict(R"({"path":"/a"})"), "invalid_union at ");
  EXPECT_EQ(compile_verdict(R"({"path":"/a","was":1,"equals":2})"), "invalid_union at ");
  EXPECT_EQ(compile_verdict(R"({"path":"/a","not":{}})"), "invalid_union at ");
  EXPECT_EQ(compile_verdict(R"({"all":[],"any":[]})"), "invalid_union at ");
  EXPECT_EQ(compile_verdict(R"({"path":"/a","is/not":1})"), "unrecognized_key at /is~1not");
  EXPECT_EQ(compile_verdict(R"({"change":"added"})"), "invalid_type at /path");
  EXPECT_EQ(compile_verdict(R"({"path":1,"was":1})"), "invalid_type at /path");
  EXPECT_EQ(compile_verdict(R"({"path":"a.b","was":1})"), "invalid_format at /path");
  EXPECT_EQ(compile_verdict(R"({"path":"/~2","was":1})"), "invalid_format at /path");
  EXPECT_EQ(compile_verdict(R"({"path":"","change":true})"), "invalid_value at /change");
  EXPECT_EQ(compile_verdict(R"({"path":"","exists":"yes"})"), "invalid_type at /exists");
  EXPECT_EQ(compile_verdict(R"({"all":{}})"), "invalid_type at /all");
  EXPECT_EQ(compile_verdict(R"({"any":[]})"), "too_small at /any");
  EXPECT_EQ(compile_verdict(R"({"any":[{"path":"","was":1},{"not":[]}]})"),
            "invalid_type at /any/1/not");
}

TEST(Condition, SaysWhatIsAllowedWithoutQuotingTheValue) {
  const auto condition = Condition::compile(json::parse_trusted(R"({"path":"","change":"grew"})"));
  ASSERT_FALSE(condition);
  EXPECT_THAT(condition.error().message, HasSubstr("changed, increased, decreased"));
  EXPECT_THAT(condition.error().message, ::testing::Not(HasSubstr("grew")));
}

TEST(Condition, TakesTwoHundredNodesAndNoMore) {
  const std::string test = R"({"path":"","was":1})";
  std::string tests = test;
  for (int count = 1; count < 199; ++count) tests += "," + test;
  EXPECT_EQ(compile_verdict(R"({"any":[)" + tests + "]}"), "compiled");
  EXPECT_EQ(compile_verdict(R"({"any":[)" + tests + "," + test + "]}"), "too_big at /any/199");
}

}  // namespace
}  // namespace settled::rules
