#include "api/auth/principal.h"

#include <algorithm>

#include "api/auth/session.h"
#include "ledger/memo.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/members.h"
#include "ledger/rules/time.h"
#include "projections/credentials.h"

namespace settled::api {

using rules::Category;

namespace {

rules::Decision<Principal> holder_of(const projections::View& view, const Grant& grant,
                                     std::string_view credential, Channel via, Micros now) {
  if (grant.expires && now > *grant.expires) {
    rules::Refusal expired = invalid_key();
    expired.error = "This key expired at " + rules::format_time(*grant.expires) + ".";
    return std::unexpected(std::move(expired));
  }
  const Role role = rules::role_of(view, grant.member);
  if (role == Role::disabled) {
    return std::unexpected(rules::Refusal{Category::permission, "FORBIDDEN",
                                          "This key's member is disabled.",
                                          "Ask an admin to give the member a role again."});
  }
  Principal principal{.key = {.tenant = view.tenant()},
                      .caller = {.member = grant.member,
                                 .credential = std::string(credential),
                                 .role = role,
                                 .credential_class = via == Channel::mcp ? CredentialClass::agent
                                                                         : grant.credential_class,
                                 .prefixes = grant.prefixes,
                                 .key_class = grant.credential_class},
                      .scopes = grant.scopes,
                      .reveals = grant.reveals,
                      .expires = grant.expires,
                      .issuers = grant.earlier_issuers,
                      .custodians = grant.custodians};
  if (!grant.issued_by.empty() && grant.issued_by != grant.member &&
      std::ranges::count(principal.issuers, grant.issued_by) == 0) {
    principal.issuers.push_back(grant.issued_by);
  }
  return principal;
}

rules::Decision<Principal> holder_of_key(const projections::View& view,
                                         std::string_view resource_key, Channel via, Micros now) {
  const rules::Resource resource = view.find(resource_key);
  if (!resource.exists()) return std::unexpected(invalid_key());
  static thread_local Memo<Grant> grants;
  const auto grant = grants.get(resource.config, [](std::string_view config) {
    return std::make_shared<const Grant>(Grant::from_config(config));
  });
  return holder_of(view, *grant, rules::id_of(resource_key), via, now);
}

rules::Decision<Principal> holder_of_session(const projections::View& view,
                                             const PresentedKey& cookie, Micros now) {
  const auto session = projections::find_session(view, session_id(cookie.digest));
  if (!session || session->digest != cookie.digest || is_past_its_life(view, *session, now))
    return std::unexpected(session_ended());
  auto password = password_behind(view, *session);
  if (!password) return std::unexpected(session_ended());
  Grant grant = session_grant(session->member);
  grant.custodians = password->issuers;
  grant.earlier_issuers = std::move(password->issuers);
  auto principal = holder_of(view, grant, session->id, Channel::console, now);
  if (principal) principal->key = cookie;
  return principal;
}

}  // namespace

ledger::Actor Principal::as_proposer() const {
  ledger::Actor actor = caller.actor();
  actor.issuers.assign(custodians.begin(), custodians.end());
  return actor;
}

ledger::Actor Principal::as_approver() const {
  ledger::Actor actor = caller.actor();
  actor.issuers.assign(issuers.begin(), issuers.end());
  return actor;
}

rules::Decision<Principal> authenticate(const projections::View& view, const PresentedKey& key,
                                        Channel via, Micros now) {
  if (via == Channel::console) return holder_of_session(view, key, now);
  const projections::Row resource_key = projections::find_credential(view, key.digest);
  if (!resource_key) return std::unexpected(invalid_key());
  auto principal = holder_of_key(view, *resource_key, via, now);
  if (principal) principal->key = key;
  return principal;
}

rules::Decision<Principal> principal_of_past_call(const projections::View& view,
                                                  const ledger::Event& event, Micros now) {
  const ledger::Actor& actor = event.actor;
  if (event.via != Channel::console) {
    return holder_of_key(view, rules::key_of(rules::access_key_kind, actor.credential), event.via,
                         now);
  }
  // Whoever has the id of a deleted member is someone else.
  if (projections::last_milestone(view, projections::Milestone::deletion, actor.member) > event.seq)
    return std::unexpected(session_ended());
  return holder_of(view, session_grant(actor.member), actor.credential, event.via, now);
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
