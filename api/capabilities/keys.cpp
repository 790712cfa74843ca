#include <algorithm>

#include "api/capabilities/credential_rights.h"
#include "api/capabilities/handlers.h"
#include "api/capabilities/own_changes.h"
#include "api/capabilities/wire.h"
#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/change_control.h"
#include "ledger/rules/members.h"
#include "ledger/rules/time.h"

namespace settled::api {
namespace {

using rules::Category;
using rules::Decision;

Decision<> check_manages_keys(const Turn& turn, std::string_view member) {
  return check_manages_keys_of(turn.view, turn.call.caller(), turn.call.operator_rules, member);
}

void write_listed_key(json::Writer& out, const projections::View& view, std::string_view id,
                      const Grant& grant, Seq revision) {
  const auto write_list = [&](std::string_view name, const std::vector<std::string>& texts) {
    out.key(name).value(json::Array(texts.begin(), texts.end()));
  };
  out.begin_object().key("id").string(id).key("class").string(name_of(grant.credential_class));
  out.key("name").string(grant.name).key("member").begin_object().key("id").string(grant.member);
  out.key("email").string(rules::find_member(view, grant.member).value_or(rules::Member()).email);
  write_text_or_null(out.end_object(), "issuedBy", grant.issued_by);
  out.key("scopes").value(grant.scopes.to_json());
  write_list("prefixes", grant.prefixes);
  write_list("reveal", grant.reveals);
  write_text_or_null(out, "expires", grant.expires ? rules::format_time(*grant.expires) : "");
  const auto record = view.record(revision);
  out.key("time").string(rules::format_time(record ? record->event().time : 0)).end_object();
}

// The grant that the arguments ask for, which is never wider than the issuer's own.
Decision<Grant> grant_asked(const Call& call) {
  const Principal& issuer = call.principal;
  Grant grant{.credential_class = named_or(call.text("class"), CredentialClass::agent),
              .name = std::string(call.text("name")),
              .member = issuer.caller.member,
              .issued_by = issuer.caller.member,
              .earlier_issuers = issuer.issuers,
              .custodians = issuer.custodians,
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
    SETTLED_TRY(check_manages_keys(turn, grant.member));
    if (!grant.reveals.empty() && !turn.call.caller().writes_as(Role::admin)) {
      return key_forbidden("Only an admin may let a key see secrets.",
                           "Ask an admin for this key.");
    }
    if (grant.member.empty()) return std::unexpected(member_not_found());
    if (grant.member != grant.issued_by &&
        rules::ChangeControl::of(turn.view)->ever_asks_someone_else() &&
        std::ranges::count(grant.custodians, grant.issued_by) == 0) {
      grant.custodians.push_back(grant.issued_by);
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

Decision<std::string> list_keys(const Call& call, const projections::View& view) {
  const rules::Caller& caller = call.caller();
  std::vector<std::pair<std::string, rules::Resource>> stored;
  view.each(rules::access_key_kind, [&](std::string_view key, const rules::Resource& resource) {
    if (caller.reaches(key)) stored.emplace_back(rules::id_of(key), resource);
  });
  std::ranges::sort(stored, {},
                    [](const auto& each) { return std::tie(each.second.revision, each.first); });

  json::Writer out;
  out.begin_object().key("keys").begin_array();
  for (const auto& [id, resource] : stored) {
    const Grant grant = Grant::from_config(resource.config);
    if (grant.member == caller.member || caller.reads_as(Role::admin))
      write_listed_key(out, view, id, grant, resource.revision);
  }
  return out.end_array().end_object().take();
}

Decision<Decide> revoke_key(Call& /*call*/, const projections::View& /*view*/) {
  return [](Turn& turn) -> Decision<Answer> {
    const std::string_view given = turn.call.text("id");  // Listings show it as a resource's key.
    const std::string id(rules::kind_of(given) == rules::access_key_kind ? rules::id_of(given)
                                                                         : given);
    const rules::Resource stored = turn.view.find(rules::key_of(rules::access_key_kind, id));
    if (!stored.exists()) {
      return std::unexpected(rules::Refusal{
          Category::not_found, "KEY_NOT_FOUND",
          "There is no key with this id, or it is revoked already.", "list_keys shows the ids."});
    }
    SETTLED_TRY(check_manages_keys(turn, Grant::from_config(stored.config).member));
    const auto plan = plan_own_changes(
        turn.view,
        {{.kind = std::string(rules::access_key_kind), .id = id, .op = rules::Op::remove}});
    SETTLED_TRY(plan);
    turn.record(rules::record_of(*plan));
    return Answer{json::compact(json::Object{{"id", id}, {"seq", turn.next_seq()}})};
  };
}

}  // namespace settled::api
