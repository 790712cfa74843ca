#include "api/auth/principal.h"

#include "ledger/memo.h"
#include "ledger/rules/members.h"
#include "ledger/rules/time.h"
#include "projections/credentials.h"

namespace settled::api {

using rules::Category;

rules::Decision<Principal> authenticate(const projections::View& view, const PresentedKey& key,
                                        Channel via, Micros now) {
  const projections::Row resource_key = projections::find_credential(view, key.digest);
  const rules::Resource resource = resource_key ? view.find(*resource_key) : rules::Resource();
  if (!resource.exists()) return std::unexpected(invalid_key());

  static thread_local Memo<Grant> grants;
  const auto grant = grants.get(resource.config, [](std::string_view config) {
    return std::make_shared<const Grant>(Grant::from_config(config));
  });
  if (grant->expires && now > *grant->expires) {
    rules::Refusal expired = invalid_key();
    expired.error = "This key expired at " + rules::format_time(*grant->expires) + ".";
    return std::unexpected(std::move(expired));
  }
  const Role role = rules::role_of(view, grant->member);
  if (role == Role::disabled) {
    return std::unexpected(rules::Refusal{Category::permission, "FORBIDDEN",
                                          "This key's member is disabled.",
                                          "Ask an admin to give the member a role again."});
  }
  return Principal{
      .key = key,
      .caller = {.member = grant->member,
                 .credential = std::string(rules::id_of(*resource_key)),
                 .role = role,
                 .credential_class =
                     via == Channel::mcp ? CredentialClass::agent : grant->credential_class,
                 .prefixes = grant->prefixes,
                 .has_personal_key = grant->credential_class == CredentialClass::person},
      .scopes = grant->scopes,
      .reveals = grant->reveals,
      .expires = grant->expires};
}

rules::Refusal missing_key() {
  return {Category::authentication, "UNAUTHENTICATED", "The request has no key.",
          "Send `Authorization: Bearer <key>`. The command line reads SETTLED_KEY."};
}

rules::Refusal invalid_key() {
  return {Category::authentication, "INVALID_KEY", "This key is unknown, or was revoked.",
          "A person makes a new one with create_key; an operator with `settled recover`."};
}

}  // namespace settled::api
