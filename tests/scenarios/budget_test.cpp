#include "api/auth/budget.h"

#include <gtest/gtest.h>

namespace settled::api {
namespace {

class OnlyLimits final : public rules::State {
 public:
  rules::Catalog catalog() const override { return rules::Catalog::none; }
  rules::Resource find(std::string_view key) const override {
    return {.config = key == "limits" ? config : ""};
  }
  void scan(std::string_view, std::string_view, const Visitor&) const override {}

  std::string_view config;
};

class BudgetTest : public ::testing::Test {
 protected:
  static constexpr Micros second = 1'000'000;

  // How many calls in a row pass, up to 1,000.
  int passing(Micros now, Budget::Cost cost = Budget::Cost::apply) {
    int count = 0;
    while (count < 1000 && budget.spend(limits, caller, cost, now)) ++count;
    return count;
  }

  Micros wait_asked(Micros now) {
    const auto refused = budget.spend(limits, caller, Budget::Cost::apply, now);
    return refused ? 0 : refused.error().data.at("retryAfterMs").as_int64() * 1000;
  }

  Budget budget;
  OnlyLimits limits;
  Principal caller{.caller = {.member = "ann", .credential_class = CredentialClass::agent}};
};

TEST_F(BudgetTest, AllowsABurstOfSixtyThenThirtyAMinute) {
  EXPECT_EQ(passing(0), 60);
  EXPECT_EQ(wait_asked(0), 2 * second);
  EXPECT_EQ(passing(60 * second), 30);
  EXPECT_EQ(passing(3600 * second), 60);
}

TEST_F(BudgetTest, CountsRequestsApartFromApplies) {
  EXPECT_EQ(passing(0), 60);
  EXPECT_EQ(passing(0, Budget::Cost::request), 600);
}

TEST_F(BudgetTest, IsSharedByAMembersKeysAndByNobodyElse) {
  EXPECT_EQ(passing(0), 60);
  caller.caller.credential = "another";
  EXPECT_EQ(passing(0), 0);
  caller.key.tenant = 7;
  EXPECT_EQ(passing(0), 60);
  caller.caller.member = "bob";
  EXPECT_EQ(passing(0), 60);
}

TEST_F(BudgetTest, HoldsOnlyAgents) {
  for (const auto free : {CredentialClass::person, CredentialClass::app}) {
    caller.caller.credential_class = free;
    EXPECT_EQ(passing(0), 1000);
  }
}

TEST_F(BudgetTest, AnOlderReadingOfTheClockEarnsNothing) {
  EXPECT_EQ(passing(100 * second), 60);
  EXPECT_EQ(passing(0), 0);
  EXPECT_EQ(passing(100 * second), 0);
}

TEST_F(BudgetTest, ALoweredBurstLeavesNoDebt) {
  EXPECT_EQ(passing(0), 60);
  limits.config = R"({"agentApplyBurst":2})";
  EXPECT_EQ(wait_asked(0), 2 * second);
}

TEST_F(BudgetTest, WaitingAsLongAsAskedIsEnough) {
  Micros now = 0;
  for (int rate = 1; rate <= 200; ++rate) {
    const std::string config =
        fmt::format(R"({{"agentAppliesPerMinute":{},"agentApplyBurst":1}})", rate);
    limits.config = config;
    now += 3600 * second;
    ASSERT_EQ(passing(now), 1);
    now += 100'000;
    now += wait_asked(now);
    EXPECT_EQ(passing(now), 1) << "at " << rate << " a minute";
  }
}

}  // namespace
}  // namespace settled::api
