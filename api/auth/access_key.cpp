#include "api/auth/access_key.h"

#include <fmt/core.h>

#include <charconv>

#include "ledger/json/parse.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/time.h"

namespace settled::api {
namespace {

constexpr std::size_t tenant_digits = 8;
constexpr std::size_t key_random_bytes = 24;

}  // namespace

Grant Grant::from_config(std::string_view config) {
  const json::Value stored = json::parse_trusted(config);
  return {.credential_class = named_or(json::text(stored, "class"), CredentialClass::agent),
          .name = std::string(json::text(stored, "name")),
          .member = std::string(json::text(stored, "member")),
          .issued_by = std::string(json::text(stored, "issuedBy")),
          .earlier_issuers = json::texts(stored, "earlierIssuers"),
          .custodians = json::texts(stored, "custodians"),
          .scopes = Scopes::from_json(json::items(stored, "scopes")),
          .prefixes = json::texts(stored, "prefixes"),
          .reveals = json::texts(stored, "reveal"),
          .expires = rules::parse_time(json::text(stored, "expires"), rules::DayEdge::end)};
}

json::Value Grant::to_config() const {
  json::Object config{{"class", name_of(credential_class)},
                      {"name", name},
                      {"member", member},
                      {"scopes", scopes.to_json()}};
  if (!issued_by.empty()) config["issuedBy"] = issued_by;
  if (!earlier_issuers.empty())
    config["earlierIssuers"] = json::Array(earlier_issuers.begin(), earlier_issuers.end());
  if (!custodians.empty()) config["custodians"] = json::Array(custodians.begin(), custodians.end());
  if (!prefixes.empty()) config["prefixes"] = json::Array(prefixes.begin(), prefixes.end());
  if (!reveals.empty()) config["reveal"] = json::Array(reveals.begin(), reveals.end());
  if (expires) config["expires"] = rules::format_time(*expires);
  return config;
}

std::string new_token(std::string_view prefix, TenantId tenant) {
  return fmt::format("{}{:08x}{}", prefix, tenant,
                     ledger::to_hex(ledger::random_bytes(key_random_bytes)));
}

std::optional<PresentedKey> PresentedKey::parse(std::string_view key, std::string_view prefix) {
  if (key.size() != prefix.size() + tenant_digits + (2 * key_random_bytes)) return std::nullopt;
  PresentedKey presented{.digest = ledger::sha256({key})};
  const char* digits = key.data() + prefix.size();
  // A misread tenant is harmless: no other tenant has this digest.
  std::from_chars(digits, digits + tenant_digits, presented.tenant, 16);
  return presented;
}

IssuedKey::IssuedKey(TenantId tenant, Grant grant)
    : grant_(std::move(grant)),
      id_("k-" + ledger::to_hex(ledger::random_bytes(6))),
      secret_(new_token(key_prefix, tenant)),
      digest_(ledger::sha256({secret_})) {}

rules::ChangeRequest IssuedKey::change() const {
  return {.kind = std::string(rules::access_key_kind), .id = id_, .config = grant_.to_config()};
}

void IssuedKey::attach_digest(ledger::Event& event) const {
  const std::string key = rules::key_of(rules::access_key_kind, id_);
  for (ledger::Change& change : event.changes) {
    if (change.key != key) continue;
    change.credential = event.add_part(PartType::credential, ledger::bytes_of(digest_));
  }
}

}  // namespace settled::api
