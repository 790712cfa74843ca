#include <algorithm>
#include <array>

#include "ledger/log/crypto.h"
#include "ledger/rules/named_checks.h"
#include "ledger/rules/webhooks.h"

namespace settled::rules {
namespace {

constexpr std::size_t max_webhooks = 20;

// Otherwise a narrowed key could have itself told of what it may not read.
Decision<> check_within_reach(const Caller& caller, const json::Value& webhook) {
  const std::vector<std::string> prefixes = json::texts(webhook, "prefixes");
  const auto reached = [&](const std::string& prefix) { return caller.reaches(prefix); };
  if (prefixes.empty() ? caller.prefixes.empty() : std::ranges::all_of(prefixes, reached))
    return {};
  return std::unexpected(Refusal{Category::permission, "FORBIDDEN",
                                 "This webhook would be told of keys that your key does not reach.",
                                 "Give it `prefixes` within those of your key."});
}

Decision<> check_webhook(const Batch& batch, PlannedChange& change) {
  const json::Value* webhook = change.after();
  if (webhook == nullptr) return {};
  if (!webhook_signing_key(json::text(*webhook, "secret"))) {
    return std::unexpected(invalid_config({{json::Issue{
        "/secret", "invalid_format",
        "Expected `whsec_`, then 24 to 64 bytes in base64, as from `openssl rand -base64 32`."}}}));
  }
  if (const auto fault =
          batch.operator_rules.addresses.endpoint_fault(json::text(*webhook, "url"))) {
    return std::unexpected(
        Refusal{Category::validation,
                "WEBHOOK_ENDPOINT_INVALID",
                std::string(*fault),
                "Use a public https URL with no user name or password. The operator allows private "
                "networks with `settled serve --allow-outbound`.",
                {{"pointer", "/config/url"}}});
  }
  return check_within_reach(batch.caller, *webhook);
}

void check_webhook_count(const Batch& batch, std::span<PlannedChange* const> changes) {
  std::size_t count = 0;
  batch.after.each(webhook_kind, [&](std::string_view, const Resource&) { ++count; });
  if (count <= max_webhooks) return;
  for (PlannedChange* change : changes) {
    if (change->action != Action::create) continue;
    change->refuse({Category::conflict,
                    "TOO_MANY_WEBHOOKS",
                    "A tenant has at most 20 webhooks.",
                    "Delete one, first or in the same batch.",
                    {{"maxWebhooks", max_webhooks}}});
  }
}

}  // namespace

std::optional<std::string> webhook_signing_key(std::string_view secret) {
  constexpr std::string_view prefix = "whsec_";
  auto key =
      secret.starts_with(prefix) ? ledger::from_base64(secret.substr(prefix.size())) : std::nullopt;
  if (key && (key->size() < 24 || key->size() > 64)) key.reset();
  return key;
}

std::span<const NamedCheck> webhook_checks() {
  static constexpr std::array checks{
      NamedCheck{.name = "webhook", .each = check_webhook, .all = check_webhook_count}};
  return checks;
}

}  // namespace settled::rules
