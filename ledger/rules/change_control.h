#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ledger/rules/plan.h"

namespace settled::rules {

inline constexpr std::string_view control_kind = "change-control";

// What a batch must have before it is applied.
struct Requirement {
  bool holds_back() const { return approvals > 0 || cooling_off > 0; }

  unsigned approvals = 0;
  bool someone_else = false;
  bool reason = false;
  bool ticket = false;
  Micros cooling_off = 0;
};

// A tenant's rules of change control, or the defaults. Immutable.
class ChangeControl {
 public:
  static std::shared_ptr<const ChangeControl> of(const Resource& stored);
  static std::shared_ptr<const ChangeControl> of(const State& state) {
    return of(state.find(control_kind));
  }
  explicit ChangeControl(const json::Value& config);

  // Each change is weighed alone, so splitting a batch frees none of them.
  Requirement require(const Caller& caller, const Plan& plan,
                      const OperatorRules& operator_rules) const;

  // The lowest risk at which the caller's change to this key needs an approval, if any does.
  std::optional<Risk> approval_from(const Caller& caller, std::string_view key) const;

  bool may_break_glass(const Caller& caller) const;
  bool ever_asks_someone_else() const;

  // Whether everything that `earlier` asks for is still asked for, by one rule for each of its.
  bool is_as_strict_as(const ChangeControl& earlier) const;

  Micros expiry() const { return expiry_; }
  Micros cooling_off() const { return cooling_off_; }

 private:
  struct Rule {
    bool covers(const Caller& caller, std::string_view key) const;
    bool includes(const Rule& other) const;

    std::vector<std::string> prefixes;
    Risk min_risk;
    std::vector<CredentialClass> classes;
    Requirement asks;
  };

  std::vector<Rule> rules_;
  Micros expiry_;
  Micros cooling_off_;
  std::optional<Role> break_glass_;
};

// Whether a change that has this effect waits for the cooling-off period.
inline constexpr std::string_view cooldown_effect = "staged-cooldown";

}  // namespace settled::rules
