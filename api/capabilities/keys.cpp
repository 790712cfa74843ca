#include <algorithm>

#include "api/capabilities/handlers.h"
#include "api/capabilities/own_changes.h"
#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/members.h"
#include "ledger/rules/time.h"

namespace settled::api {
namespace {

using rules::Category;
using rules::Decision;

std::unexpected<rules::Refusal> key_forbidden(std::string error, std::string hint) {
  return std::unexpected(
      rules::Refusal{Category::permission, "FORBIDDEN", std::move(error), std::move(hint)});
}

// People manage their own keys, admins everyone's but an owner's, and an auditor changes nothing.
Decision<> check_manages_keys_of(const Turn& turn, std::string_view member) {
  const rules::Caller& caller = turn.call.caller();
  if (member == caller.member && caller.writes_as(Role::member)) return {};
  if (caller.role == Role::auditor)
    return key_forbidden("An auditor changes nothing, keys included.", "Ask an admin.");
  const rules::Member holder = rules::find_member(turn.view, member).value_or(rules::Member());
  const bool takes_an_owner =
      holder.role == Role::owner ||
      rules::is_deployment_editor(turn.view, turn.call.operator_rules, holder.email);
  const Role needed = takes_an_owner ? Role::owner : Role::admin;
  if (caller.prefixes.empty() && caller.writes_as(needed)) return {};
  return key_forbidden("You may not manage this member's keys.",
                       "It takes an admin, or for an owner's or a deployment editor's keys an "
                       "owner, whose key has no prefixes.");
}

// The grant that the arguments ask for, which is never wider than the issuer's own.
Decision<Grant> grant_asked(const Call& call) {
  const Principal& issuer = call.principal;
  Grant grant{.credential_class = named_or(call.text("class"), CredentialClass::agent),
              .name = std::string(call.text("name")),
              .member = issuer.caller.member,
              .issued_by = issuer.caller.member,
              .earlier_issuers = issuer.issuers,
              .scopes = Scopes::from_json(json::items(call.arguments, "scopes")),
              .prefixes = json::texts(call.arguments, "prefixes"),
              .reveals = json::texts(call.arguments, "reveal"),
              .expires = issuer.expires};
  if (grant.scopes == Scopes())
    grant.scopes = Scopes::default_for(grant.credential_class).within(issuer.scopes);

  if (grant.prefixes.empty()) grant.prefixes = issuer.caller.prefixes;
  if (!call.text("expires").empty()) {
    grant.expires = rules::parse_time(call.text("expires"), rules::DayEdge::end);
    if (!grant.expires || *grant.expires <= wall_time() ||
        !rules::parse_time(rules::format_time(*grant.expires), rules::DayEdge::end)) {
      return invalid_argument(
          "/expires", "invalid_format",
          "Expected a date or an RFC 3339 time with its offset, in the future.");
    }
  }

  if (!grant.reveals.empty() && grant.credential_class != CredentialClass::app) {
    return invalid_argument("/reveal", "not_allowed",
                            "Only a key of the class app may see secrets.");
  }

  const auto reached = [&](const std::string& prefix) { return issuer.caller.reaches(prefix); };
  if (grant.scopes.within(issuer.scopes) != grant.scopes ||
      !std::ranges::all_of(grant.prefixes, reached) ||
      !std::ranges::all_of(grant.reveals, reached) ||
      (issuer.expires && grant.expires > issuer.expires)) {
    return key_forbidden("A new key cannot do more, reach further or last longer than yours.",
                         "Narrow `scopes`, `prefixes` or `expires`, or leave them out.");
  }
  return grant;
}

}  // namespace

Decision<Decide> create_key(Call& call, const projections::View& /*view*/) {
  const auto secrets =
      rules::find_secrets(call.arguments, {}, rules::SecretNames::ignore, rules::max_config_issues);
  if (!secrets.empty()) return std::unexpected(rules::secret_refused(secrets, ""));
  auto asked = grant_asked(call);
  SETTLED_TRY(asked);
  return [grant = std::move(*asked)](Turn& turn) mutable -> Decision<Answer> {
    if (const std::string_view email = turn.call.text("member"); !email.empty()) {
      grant.member = rules::find_member_by_email(turn.view, email).value_or(rules::Member()).id;
    }
    SETTLED_TRY(check_manages_keys_of(turn, grant.member));
    if (!grant.reveals.empty() && !turn.call.caller().writes_as(Role::admin)) {
      return key_forbidden("Only an admin may let a key see secrets.",
                           "Ask an admin for this key.");
    }
    if (grant.member.empty()) {
      return std::unexpected(rules::Refusal{Category::not_found, "MEMBER_NOT_FOUND",
                                            "No member has this address.",
                                            "Add them first, as a resource of the kind `member`."});
    }
    const IssuedKey key(turn.view.tenant(), std::move(grant));
    const auto plan = plan_own_changes(turn.view, {key.change()});
    SETTLED_TRY(plan);
    ledger::Event event = rules::record_of(*plan);
    key.attach_digest(event);
    turn.record(std::move(event));
    return Answer{json::compact(
        json::Object{{"id", key.id()}, {"key", key.secret()}, {"seq", turn.next_seq()}})};
  };
}

Decision<Decide> revoke_key(Call& /*call*/, const projections::View& /*view*/) {
  return [](Turn& turn) -> Decision<Answer> {
    const std::string_view given = turn.call.text("id");  // Listings show it as a resource's key.
    const std::string id(rules::kind_of(given) == rules::access_key_kind ? rules::id_of(given)
                                                                         : given);
    const rules::Resource stored = turn.view.find(rules::key_of(rules::access_key_kind, id));
    if (!stored.exists()) {
      return std::unexpected(
          rules::Refusal{Category::not_found, "KEY_NOT_FOUND",
                         "There is no key with this id, or it is revoked already.",
                         "An admin finds the ids by get_settings with the kind access-key."});
    }
    SETTLED_TRY(check_manages_keys_of(turn, Grant::from_config(stored.config).member));
    const auto plan = plan_own_changes(
        turn.view,
        {{.kind = std::string(rules::access_key_kind), .id = id, .op = rules::Op::remove}});
    SETTLED_TRY(plan);
    turn.record(rules::record_of(*plan));
    return Answer{json::compact(json::Object{{"id", id}, {"seq", turn.next_seq()}})};
  };
}

}  // namespace settled::api
