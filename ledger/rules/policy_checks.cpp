#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "ledger/json/parse.h"
#include "ledger/rules/change_control.h"
#include "ledger/rules/named_checks.h"

namespace settled::rules {
namespace {

// The decision for each target of an approval policy. A repeated target's last rule counts.
std::map<std::string_view, std::string_view> approval_decisions(const json::Value* policy) {
  std::map<std::string_view, std::string_view> decisions;
  if (policy == nullptr) return decisions;
  for (const json::Value& rule : json::items(*policy, "rules")) {
    // An action's name holds a dot and a connector's none, so the two cannot collide.
    const std::string_view action = json::text(rule, "action");
    decisions[action.empty() ? json::text(rule, "connector") : action] =
        json::text(rule, "decision");
  }
  return decisions;
}

// What settled could not store, such as a repeated name, is still JSON to the application.
bool is_json_text(std::string_view text) {
  const auto parsed = json::parse(text);
  return parsed || !parsed.error().outline.is_null();
}

Decision<> check_approval_rules(const Batch& /*batch*/, PlannedChange& change) {
  const auto before = approval_decisions(change.before());
  const auto after = approval_decisions(change.after());
  // Whether some target has this decision on one side and lacks it on the other.
  const auto only_in = [](const auto& side, const auto& other, std::string_view decision) {
    return std::ranges::any_of(side, [&](const auto& rule) {
      const auto counterpart = other.find(rule.first);
      return rule.second == decision &&
             (counterpart == other.end() || counterpart->second != decision);
    });
  };
  if (only_in(before, after, "require_approval") || only_in(after, before, "auto_approve")) {
    change.raise("removes-human-approval", Risk::critical);
  }
  return {};
}

Decision<> check_moderation_template(const Batch& /*batch*/, PlannedChange& change) {
  const json::Value& policy = change.request.config;
  if (!json::flag(policy, "enabled")) return {};
  std::string body(json::text(policy.at("endpoint"), "requestTemplate"));
  for (const char* placeholder : {"{{text}}", "{{direction}}"}) {
    boost::replace_all(body, placeholder, R"("")");
  }
  if (is_json_text(body)) return {};
  const json::Issue issue{
      "/endpoint/requestTemplate", "custom",
      "While enabled, the template must be JSON once {{text}} and {{direction}} "
      R"(are replaced by "", as in {"input": {{text}}})"};
  return std::unexpected(invalid_config({&issue, 1}));
}

Decision<> admit_person_only(const Batch& batch, PlannedChange& /*change*/) {
  if (batch.caller.credential_class == CredentialClass::person) return {};
  return std::unexpected(
      Refusal{Category::permission, "SETTINGS_TALE_ONLY", "Only a person may change this policy.",
              "Ask a person to apply it, in the console or with their own key."});
}

Decision<> cool_off(const Batch& /*batch*/, PlannedChange& change) {
  change.raise(cooldown_effect, Risk::critical);
  return {};
}

}  // namespace

std::span<const NamedCheck> policy_checks() {
  static constexpr std::array checks{
      NamedCheck{.name = "approval-rules", .each = check_approval_rules},
      NamedCheck{.name = "moderation-template", .each = check_moderation_template},
      NamedCheck{.name = "cooling-off", .admit = admit_person_only, .each = cool_off}};
  return checks;
}

}  // namespace settled::rules
