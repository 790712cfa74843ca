#include "ledger/rules/change_control.h"

#include <fmt/core.h>

#include <algorithm>

#include "ledger/json/write.h"
#include "ledger/memo.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/named_checks.h"

namespace settled::rules {
namespace {

Micros seconds_at(const json::Value& config, std::string_view name) {
  return config.at(name).to_number<Micros>() * 1'000'000;
}

// A definition decides the risk of its kind's changes, so changing it weighs as the worst of them.
Risk risk_under_control(const PlannedChange& change) {
  Risk risk = change.risk;
  if (change.request.kind != definition_kind || change.before() == nullptr) return risk;
  risk = std::max(risk, named_or(json::text(*change.before(), "baseRisk"), Risk::low));
  for (const json::Value& effect : json::items(*change.before(), "effects")) {
    risk = std::max(risk, named_or(json::text(effect, "risk"), Risk::low));
  }
  return risk;
}

// A rule for a misspelt kind would protect nothing. A prefix that was stored before may stay.
Decision<> check_prefixes_name_kinds(const Batch& batch, const PlannedChange& change) {
  std::vector<json::Issue> issues;
  const json::Array& rules = json::items(change.request.config, "rules");
  for (std::size_t i = 0; i < rules.size() && issues.size() < max_config_issues; ++i) {
    for (const std::string& prefix : json::texts(rules[i], "prefixes")) {
      if (find_kind(batch.after, kind_of(prefix)) ||
          change.current.value().config.contains(json::canonical(json::Value(prefix))))
        continue;
      issues.push_back(
          {fmt::format("/rules/{}/prefixes", i), "unknown_reference",
           "Expected each to start with a kind that exists, or that this batch defines."});
      break;
    }
  }
  if (!issues.empty()) return std::unexpected(invalid_config(issues));
  return {};
}

Decision<> weigh_new_rules(const Batch& batch, PlannedChange& change) {
  SETTLED_TRY(check_prefixes_name_kinds(batch, change));
  const auto before = ChangeControl::of(change.current.value());
  const auto after = ChangeControl::of(Resource{.config = change.config});
  if (!after->is_as_strict_as(*before)) change.raise("removes-human-approval", Risk::critical);
  if (after->cooling_off() < before->cooling_off()) change.raise(cooldown_effect, Risk::critical);
  return {};
}

}  // namespace

std::span<const NamedCheck> control_checks() {
  static constexpr NamedCheck check{.name = "control", .each = weigh_new_rules};
  return {&check, 1};
}

std::shared_ptr<const ChangeControl> ChangeControl::of(const Resource& stored) {
  static const auto defaults =
      std::make_shared<const ChangeControl>(config_in_force(control_kind, ""));
  if (!stored.exists()) return defaults;
  static thread_local Memo<ChangeControl> parsed;
  return parsed.get(stored.config, [](std::string_view text) {
    return std::make_shared<const ChangeControl>(config_in_force(control_kind, text));
  });
}

ChangeControl::ChangeControl(const json::Value& config)
    : expiry_(seconds_at(config, "expirySeconds")),
      cooling_off_(seconds_at(config, "coolingOffSeconds")),
      break_glass_(named<Role>(json::text(config, "breakGlass"))) {
  for (const json::Value& each : json::items(config, "rules")) {
    const auto approvals = each.at("approvals").to_number<unsigned>();
    Rule& rule = rules_.emplace_back(
        Rule{.prefixes = json::texts(each, "prefixes"),
             .min_risk = named_or(json::text(each, "minRisk"), Risk::low),
             .asks = {.approvals = approvals,
                      .someone_else = approvals > 0 && json::flag(each, "someoneElse"),
                      .reason = json::flag(each, "requireReason"),
                      .ticket = json::flag(each, "requireTicket")}});
    for (const std::string& name : json::texts(each, "classes")) {
      rule.classes.push_back(named_or(name, CredentialClass::agent));
    }
  }
}

// A rule also covers what could switch it off: the rules, and the definitions of its kinds.
bool ChangeControl::Rule::covers(const Caller& caller, std::string_view key) const {
  const auto is_callers = [&](CredentialClass each) {
    return each == caller.credential_class || each == caller.key_class;
  };
  if (std::ranges::none_of(classes, is_callers)) return false;
  if (prefixes.empty() || key == control_kind || has_prefix(prefixes, key)) return true;
  return kind_of(key) == definition_kind && std::ranges::count(prefixes, id_of(key), kind_of) > 0;
}

bool ChangeControl::Rule::includes(const Rule& other) const {
  const auto has_class = [&](CredentialClass each) {
    return std::ranges::count(classes, each) > 0;
  };
  const auto has_keys = [&](const std::string& prefix) { return has_prefix(prefixes, prefix); };
  return min_risk <= other.min_risk && std::ranges::all_of(other.classes, has_class) &&
         (prefixes.empty() ||
          (!other.prefixes.empty() && std::ranges::all_of(other.prefixes, has_keys))) &&
         asks.approvals >= other.asks.approvals &&
         (asks.someone_else || !other.asks.someone_else) && (asks.reason || !other.asks.reason) &&
         (asks.ticket || !other.asks.ticket);
}

Requirement ChangeControl::require(const Caller& caller, const Plan& plan,
                                   const OperatorRules& operator_rules) const {
  Requirement all;
  for (const PlannedChange& change : plan.changes) {
    if (change.refusal || change.action == Action::unchanged) continue;
    if (std::ranges::count(change.effects, cooldown_effect) > 0) {
      all.cooling_off = operator_rules.cooling_off.value_or(cooling_off_);
    }
    const Risk risk = risk_under_control(change);
    for (const Rule& rule : rules_) {
      const auto is_covered = [&](const std::string& key) { return rule.covers(caller, key); };
      if (risk < rule.min_risk ||
          !(is_covered(change.key) ||
            std::ranges::any_of(change.implied, is_covered, &PlannedChange::Implied::key))) {
        continue;
      }
      all.approvals = std::max(all.approvals, rule.asks.approvals);
      all.someone_else = all.someone_else || rule.asks.someone_else;
      all.reason = all.reason || rule.asks.reason;
      all.ticket = all.ticket || rule.asks.ticket;
    }
  }
  return all;
}

std::optional<Risk> ChangeControl::approval_from(const Caller& caller, std::string_view key) const {
  std::optional<Risk> lowest;
  for (const Rule& rule : rules_) {
    if (rule.asks.approvals == 0 || !rule.covers(caller, key)) continue;
    lowest = std::min(rule.min_risk, lowest.value_or(rule.min_risk));
  }
  return lowest;
}

bool ChangeControl::may_break_glass(const Caller& caller) const {
  return caller.credential_class == CredentialClass::person && break_glass_ &&
         caller.writes_as(*break_glass_);
}

bool ChangeControl::ever_asks_someone_else() const {
  return std::ranges::any_of(rules_, [](const Rule& rule) { return rule.asks.someone_else; });
}

bool ChangeControl::is_as_strict_as(const ChangeControl& earlier) const {
  const bool more_may_break_glass =
      break_glass_ && (!earlier.break_glass_ || *break_glass_ < *earlier.break_glass_);
  return !more_may_break_glass && std::ranges::all_of(earlier.rules_, [&](const Rule& old) {
    return std::ranges::any_of(rules_, [&](const Rule& rule) { return rule.includes(old); });
  });
}

}  // namespace settled::rules
