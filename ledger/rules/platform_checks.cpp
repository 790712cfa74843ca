#include <algorithm>
#include <map>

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

}  // namespace

Decision<> check_branding_images(const Batch& batch, PlannedChange& change) {
  for (const char* field : {"logoFilename", "faviconLightFilename", "faviconDarkFilename"}) {
    const std::string_view name = json::text(change.request.config, field);
    if (name.empty() || batch.after.find(key_of("branding-image", name)).exists()) continue;
    return std::unexpected(Refusal{Category::validation,
                                   "BRANDING_IMAGE_UNKNOWN",
                                   "No image of that name has been uploaded.",
                                   "Leave the field in data.field out, or empty.",
                                   {{"field", field}}});
  }
  return {};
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

}  // namespace settled::rules
