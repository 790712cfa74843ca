#include "api/capabilities/credential_rights.h"

#include "ledger/rules/access.h"
#include "ledger/rules/members.h"

namespace settled::api {

rules::Decision<> check_manages_keys_of(const rules::State& state, const rules::Caller& caller,
                                        const rules::OperatorRules& operator_rules,
                                        std::string_view member) {
  if (member == caller.member && caller.writes_as(Role::member)) return {};
  if (caller.role == Role::auditor)
    return key_forbidden("An auditor changes nothing, keys included.", "Ask an admin.");
  const rules::Member holder = rules::find_member(state, member).value_or(rules::Member());
  const bool takes_an_owner = holder.role == Role::owner ||
                              rules::is_deployment_editor(state, operator_rules, holder.email);
  const Role needed = takes_an_owner ? Role::owner : Role::admin;
  if (caller.prefixes.empty() && caller.writes_as(needed)) return {};
  return key_forbidden("You may not manage this member's keys.",
                       "It takes an admin, or for an owner's or a deployment editor's keys an "
                       "owner, whose key has no prefixes.");
}

rules::Decision<> check_may_invite(const rules::State& state, const Principal& inviter,
                                   const rules::OperatorRules& operator_rules,
                                   std::string_view member) {
  if (!inviter.caller.prefixes.empty() || inviter.expires ||
      inviter.scopes != Scopes::default_for(CredentialClass::person)) {
    return key_forbidden("A sign-in would do more, reach further or last longer than your key.",
                         "Use the console, or a key with all scopes, no prefixes and no expiry.");
  }
  if (member == inviter.caller.member ||
      check_manages_keys_of(state, inviter.caller, operator_rules, member)) {
    return {};
  }
  return key_forbidden("You may not invite this member.",
                       "It takes an admin, or for an owner or a deployment editor an owner.");
}

std::unexpected<rules::Refusal> key_forbidden(std::string error, std::string hint) {
  return std::unexpected(
      rules::Refusal{rules::Category::permission, "FORBIDDEN", std::move(error), std::move(hint)});
}

rules::Refusal member_not_found() {
  return {rules::Category::not_found, "MEMBER_NOT_FOUND", "No member has this address.",
          "Add them first, as a resource of the kind `member`."};
}

}  // namespace settled::api
