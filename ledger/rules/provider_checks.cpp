#include <fmt/core.h>

#include <array>
#include <set>

#include "ledger/json/parse.h"
#include "ledger/json/pointer.h"
#include "ledger/rules/named_checks.h"
#include "ledger/rules/projects.h"
#include "ledger/rules/providers.h"

namespace settled::rules {
namespace {

constexpr std::string_view embedding_kind = "knowledge-embedding";

Decision<> check_endpoints(const Batch& batch, PlannedChange& change) {
  Decision<> decision;
  if (change.after() == nullptr) return decision;
  json::walk(change.request.config, [&](const json::Value& value, const json::Place& place) {
    if (!decision || !value.is_string() || !place.pointer.ends_with("Url"))
      return json::Walk::descend;
    if (const auto fault = batch.operator_rules.addresses.endpoint_fault(value.get_string())) {
      decision = std::unexpected(Refusal{
          Category::validation,
          "PROVIDER_ENDPOINT_INVALID",
          std::string(*fault),
          "Use a public https URL with no user name or password. The operator allows private "
          "networks with `settled serve --allow-outbound`.",
          {{"pointer", "/config" + place.pointer}}});
    }
    return json::Walk::pass;
  });
  return decision;
}

Decision<> check_provider(const Batch& batch, PlannedChange& change) {
  if (change.after() == nullptr) return {};
  std::set<std::string_view> methods;
  for (const json::Value& auth : json::items(*change.after(), "auth")) {
    if (methods.insert(json::text(auth, "method")).second) continue;
    return std::unexpected(invalid_config({{json::Issue{
        fmt::format("/auth/{}/method", methods.size()), "custom", "List each method once."}}}));
  }
  return check_endpoints(batch, change);
}

void check_providers_unused(const Batch& batch, std::span<PlannedChange* const> changes) {
  for (PlannedChange* change : changes) {
    if (change->action != Action::remove) continue;
    std::size_t count = 0;
    batch.after.each(key_of(provider_credential_kind, change->request.id),
                     [&](std::string_view, const Resource&) { ++count; });
    if (count == 0) continue;
    change->refuse({Category::conflict,
                    "PROVIDER_IN_USE",
                    "Credentials still name this provider.",
                    "Delete them first, or in the same batch.",
                    {{"credentials", count}}});
  }
}

// Credentials of other methods are made in the application, which reports them with its own key.
Decision<> admit_credential(const Batch& batch, PlannedChange& change) {
  if (change.after() == nullptr || batch.caller.credential_class == CredentialClass::app) return {};
  const std::array methods{
      json::text(*change.after(), "authMethod"),
      change.before() != nullptr ? json::text(*change.before(), "authMethod") : ""};
  for (const std::string_view method : methods) {
    if (!method.starts_with("subscription") && method != "device-login") continue;
    return std::unexpected(Refusal{Category::validation, "USE_SUBSCRIPTION_FLOW",
                                   "A subscription or a device login is connected by signing in.",
                                   "Ask a person to connect or change it in the application."});
  }
  for (const std::string_view method : methods) {
    if (method.empty() || method == "env") continue;
    return std::unexpected(Refusal{Category::permission, "SETTINGS_TALE_ONLY",
                                   "Only credentials of the method env are set here.",
                                   "Ask a person to enter or change it in the application."});
  }
  return {};
}

bool is_default(const json::Value* credential) {
  return credential != nullptr && json::flag(*credential, "isDefault");
}

bool is_active(const json::Value* credential) {
  return credential != nullptr && json::text(*credential, "status") == "active";
}

Decision<> check_credential(const Batch& batch, PlannedChange& change) {
  if (is_default(change.after()) && !is_active(change.after())) {
    return std::unexpected(Refusal{Category::validation, "CREDENTIAL_DISABLED_DEFAULT",
                                   "A disabled credential cannot be the default.",
                                   "Send \"isDefault\": false with it; left out, it is true."});
  }
  return check_endpoints(batch, change);
}

bool serves_embedding(const json::Value& embedding, const PlannedChange& credential) {
  const std::string_view id = credential.request.id;
  if (json::text(embedding, "providerSlug") != kind_of(id)) return false;
  const std::string_view named = json::text(embedding, "credentialId");
  return named.empty() ? is_default(credential.before()) : named == id || named == id_of(id);
}

void check_credentials(const Batch& batch, std::span<PlannedChange* const> changes) {
  const auto embedding = find_fact(batch.after, embedding_kind, "");
  TextMap<std::string> defaults;  // By provider, as the call's earlier changes leave them.
  for (PlannedChange* change : changes) {
    const json::Value* before = change->before();
    const json::Value* after = change->after();
    const bool withdraws = after == nullptr || (is_active(before) && !is_active(after)) ||
                           (is_default(before) && !is_default(after));
    if (withdraws && serves_embedding(*embedding, *change)) {
      change->refuse({Category::conflict,
                      "CREDENTIAL_IN_USE",
                      "The embedding model uses this credential.",
                      "Point knowledge-embedding at another one, first or in the same batch.",
                      {{"usedBy", json::Array{"embedding"}}}});
      continue;
    }
    const std::string provider(kind_of(change->request.id));
    const auto [holder, is_new] = defaults.try_emplace(provider);
    if (is_new) holder->second = default_credential(batch.before, provider);
    if (holder->second == change->key) holder->second.clear();
    if (!is_default(after)) continue;
    if (holder->second.empty()) {
      holder->second = change->key;
      continue;
    }
    change->refuse({Category::conflict, "CREDENTIAL_DEFAULT_CONFLICT",
                    "The provider has another default credential.",
                    "Send \"isDefault\": false, or let an earlier change of the same call delete "
                    "the other or set its isDefault to false."});
  }
}

void carry_tuning(PlannedChange& change) {
  json::Object& config = change.request.config.as_object();
  for (const json::Value& field : json::items(change.kind->definition, "tuning")) {
    const std::string_view name = field.as_string();
    const json::Value* stored =
        change.before() != nullptr ? json::member(*change.before(), name) : nullptr;
    if (stored != nullptr) config.emplace(name, *stored);
    if (config.contains(name) && config.at(name).is_null()) config.erase(name);
  }
}

Decision<> check_corpus_empty(const Batch& batch, PlannedChange& change) {
  const auto corpus = find_fact(batch.after, "knowledge-corpus", "");
  const bool needs_empty = std::ranges::count(change.effects, "requires-empty-corpus") > 0;
  if (!needs_empty || corpus->is_null() ||
      (corpus->at("documents") == 0 && corpus->at("websites") == 0)) {
    return {};
  }
  return std::unexpected(
      Refusal{Category::conflict, "EMBEDDING_CORPUS_NOT_EMPTY",
              "The corpus was embedded with the present model.",
              "Change only the tuning fields, or have the documents and websites removed first.",
              corpus->as_object()});
}

}  // namespace

std::string default_credential(const State& state, std::string_view provider) {
  std::string found;
  state.each(key_of(provider_credential_kind, provider),
             [&](std::string_view key, const Resource& each) {
               if (json::flag(json::parse_trusted(each.config), "isDefault")) found = key;
             });
  return found;
}

std::span<const NamedCheck> provider_checks() {
  static constexpr std::array checks{
      NamedCheck{.name = "provider", .each = check_provider, .all = check_providers_unused},
      NamedCheck{.name = "credential",
                 .admit = admit_credential,
                 .each = check_credential,
                 .all = check_credentials},
      NamedCheck{.name = "embedding", .complete = carry_tuning, .each = check_corpus_empty},
  };
  return checks;
}

}  // namespace settled::rules
