#include "api/auth/budget.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ledger/memo.h"
#include "ledger/rules/catalog.h"

namespace settled::api {
namespace {

struct Allowance {
  double per_minute;
  double burst;
};

struct AgentLimits {
  Allowance requests;
  Allowance applies;
};

AgentLimits agent_limits(const rules::State& state) {
  thread_local Memo<AgentLimits> parsed;
  const rules::Resource stored = state.find(rules::limits_kind);
  return *parsed.get(stored.config, [](std::string_view text) {
    const json::Value config = rules::config_in_force(rules::limits_kind, text);
    const auto number = [&](std::string_view name) { return config.at(name).to_number<double>(); };
    return std::make_shared<const AgentLimits>(AgentLimits{
        .requests = {number("agentRequestsPerMinute"), number("agentRequestsPerMinute")},
        .applies = {number("agentAppliesPerMinute"), number("agentApplyBurst")}});
  });
}

}  // namespace

rules::Decision<> Budget::spend(const rules::State& state, const Principal& principal, Cost cost,
                                Micros now) {
  if (!principal.is_agent()) return {};
  const AgentLimits limits = agent_limits(state);
  const Allowance allowance = cost == Cost::apply ? limits.applies : limits.requests;
  const double per_millisecond = allowance.per_minute / 60'000;

  const std::scoped_lock lock(mutex_);
  Bucket& bucket = buckets_[{principal.tenant(), cost, principal.caller.member}];
  const double earned =
      static_cast<double>(std::max<Micros>(now - bucket.counted_at, 0)) / 1000 * per_millisecond;
  bucket = {std::clamp(bucket.spent - earned, 0.0, allowance.burst),
            std::max(now, bucket.counted_at)};
  const double lacking = bucket.spent + 1 - allowance.burst;
  if (lacking <= 0) {
    bucket.spent += 1;
    return {};
  }
  return std::unexpected(rules::Refusal{
      rules::Category::rate_limit,
      "RATE_LIMITED",
      fmt::format("Your agents' budget of {} {} a minute is spent.", allowance.per_minute,
                  cost == Cost::apply ? "applies" : "requests"),
      "Wait for data.retryAfterMs, and put several changes in one call. An admin can raise the "
      "budget in the kind `limits`.",
      {{"retryAfterMs", static_cast<std::int64_t>(std::ceil(lacking / per_millisecond))}}});
}

}  // namespace settled::api
