#include "api/capabilities/tenants.h"

#include <fmt/core.h>

#include "api/auth/invitation.h"
#include "api/auth/sign_in_policy.h"
#include "api/capabilities/handlers.h"
#include "api/capabilities/own_changes.h"
#include "ledger/log/checkpoint.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/members.h"

namespace settled::api {
namespace {

using rules::Category;
using rules::Decision;

class EmptyTenant final : public rules::State {
 public:
  explicit EmptyTenant(rules::Catalog catalog) : catalog_(catalog) {}
  rules::Catalog catalog() const override { return catalog_; }
  rules::Resource find(std::string_view /*key*/) const override { return {}; }
  void scan(std::string_view /*prefix*/, std::string_view /*from*/,
            const Visitor& /*visit*/) const override {}

 private:
  rules::Catalog catalog_;
};

rules::Refusal unreadable(const Error& fault) {
  return {Category::unavailable, "DATABASE_UNAVAILABLE", fault.message, "Run `settled verify`."};
}

// An empty name finds the tenant that runs the deployment.
Decision<std::optional<TenantId>> find_tenant(const Group& group, std::string_view name) {
  const projections::View system = group.view(system_tenant);
  const auto found = projections::find_tenant(system, name);
  if (system.fault()) return std::unexpected(unreadable(*system.fault()));
  return found;
}

std::string new_member_id() { return "m-" + ledger::to_hex(ledger::random_bytes(6)); }

IssuedKey full_key(TenantId tenant, CredentialClass credential_class, std::string name,
                   std::string member) {
  return {tenant,
          {.credential_class = credential_class,
           .name = std::move(name),
           .member = std::move(member),
           .scopes = Scopes::default_for(credential_class)}};
}

void append_genesis(Group& group, const ledger::Keyring& keys, ledger::Event event,
                    const projections::Profile& profile) {
  const std::string public_key = keys.public_key();
  const std::string body = profile.body();
  event.type = EventType::genesis;
  event.signer = {profile.epoch, public_key};
  event.add_part(PartType::body, body);
  group.append(std::move(event));
}

// `founder` has the request, channel and actor. Only the system tenant learns the actor, who
// belongs to another tenant than the new one.
Decision<json::Value> found_tenant(Group& group, const ledger::Keyring& keys,
                                   const Founding& founding, ledger::Event founder) {
  TenantId tenant = system_tenant;
  while (tenant == system_tenant || group.size(tenant) > 0)
    tenant = static_cast<TenantId>(ledger::random_number());
  const std::string owner = new_member_id();
  const IssuedKey owner_key = full_key(tenant, CredentialClass::person, "first owner key", owner);
  const IssuedKey agent_key = full_key(tenant, CredentialClass::agent, "first agent key", owner);
  std::vector<rules::ChangeRequest> changes{
      {.kind = std::string(rules::member_kind),
       .id = owner,
       .config = json::Object{{"email", founding.owner}, {"role", name_of(Role::owner)}}},
      owner_key.change(),
      agent_key.change()};
  if (founding.catalog == rules::Catalog::platform) {
    changes.push_back({.kind = "governance", .id = "password_policy", .config = json::Object()});
  }
  const EmptyTenant empty(founding.catalog);
  const auto plan = plan_own_changes(empty, std::move(changes));
  SETTLED_TRY(plan);
  const IssuedInvitation invitation(tenant, owner,
                                    group.now() + SignInPolicy::of(empty).invitation_life);

  const projections::Profile profile{.name = founding.name,
                                     .catalog = founding.catalog,
                                     .runs_deployment = group.size(system_tenant) == 0,
                                     .epoch = ledger::random_number()};
  if (profile.runs_deployment) {
    append_genesis(group, keys, founder, {.name = "system", .epoch = ledger::random_number()});
  }
  append_genesis(group, keys, {.tenant = tenant, .request = founder.request, .via = founder.via},
                 profile);

  ledger::Event first_batch = rules::record_of(*plan);
  first_batch.tenant = tenant;
  first_batch.request = founder.request;
  first_batch.via = founder.via;
  owner_key.attach_digest(first_batch);
  agent_key.attach_digest(first_batch);
  invitation.attach(first_batch);
  group.append(std::move(first_batch));

  const std::string key = fmt::format("{}/{:08x}", projections::tenant_kind, tenant);
  const std::string config = profile.body();
  founder.changes.push_back({.key = key,
                             .action = Action::create,
                             .risk = Risk::high,
                             .config = founder.add_part(PartType::config, config)});
  group.append(std::move(founder));
  return json::Object{{"tenant", founding.name},
                      {"ownerKey", owner_key.secret()},
                      {"agentKey", agent_key.secret()},
                      {"verifierKey", ledger::verifier_key(ledger::origin(tenant, profile.epoch),
                                                           keys.public_key())},
                      {"signInLink", invitation.url(founding.public_url)}};
}

}  // namespace

Decision<> check_founding(const Founding& founding) {
  const json::Value arguments = json::Object{{"name", founding.name}, {"owner", founding.owner}};
  json::Validation validation = find_capability("create_tenant")->input().validate(arguments, 2);
  if (!validation.issues.empty())
    return std::unexpected(invalid_arguments(std::move(validation.issues)));
  const auto secrets = rules::find_secrets(arguments, {}, rules::SecretNames::ignore, 2);
  if (!secrets.empty()) return std::unexpected(rules::secret_refused(secrets, ""));
  return {};
}

Decision<json::Value> found_deployment(Group& group, const ledger::Keyring& keys,
                                       const Founding& first) {
  return found_tenant(group, keys, first, {.via = Channel::cli});
}

Decision<Decide> create_tenant(Call& call, const projections::View& /*view*/) {
  Founding founding{std::string(call.text("name")), std::string(call.text("owner")),
                    named_or(call.text("catalog"), rules::Catalog::platform),
                    call.operator_rules.public_url};
  SETTLED_TRY(check_founding(founding));
  return [founding = std::move(founding)](Turn& turn) -> Decision<Answer> {
    const rules::Caller& caller = turn.call.caller();
    if (!turn.view.profile().runs_deployment || caller.role != Role::owner ||
        !caller.prefixes.empty()) {
      return std::unexpected(rules::Refusal{Category::permission, "FORBIDDEN",
                                            "Only the deployment's owners may add a tenant.",
                                            "Ask an owner of the first tenant."});
    }
    const auto namesake = find_tenant(turn.group(), founding.name);
    SETTLED_TRY(namesake);
    if (*namesake) {
      return std::unexpected(rules::Refusal{Category::conflict, "TENANT_EXISTS",
                                            "A tenant has this name already.",
                                            "Choose another name."});
    }
    ledger::Event founder{
        .request = turn.call.trace.request, .via = turn.call.trace.via, .actor = caller.actor()};
    founder.actor.foreign_tenant = turn.view.tenant();
    const auto founded = found_tenant(turn.group(), turn.call.keys, founding, std::move(founder));
    SETTLED_TRY(founded);
    return Answer{json::compact(*founded)};
  };
}

Decision<json::Value> recover_ownership(Group& group, std::string_view tenant_name,
                                        std::string_view email, std::string_view public_url) {
  const auto tenant = find_tenant(group, tenant_name);
  SETTLED_TRY(tenant);
  if (!*tenant) {
    return std::unexpected(rules::Refusal{Category::not_found, "TENANT_NOT_FOUND",
                                          "No tenant has this name.",
                                          "Leave out --tenant for the first tenant."});
  }
  const projections::View view = group.view(**tenant);
  const auto known = rules::find_member_by_email(view, email);
  const std::string member = known ? known->id : new_member_id();
  const rules::Resource stored = view.find(rules::key_of(rules::member_kind, member));
  json::Value config =
      stored.exists() ? json::parse_trusted(stored.config) : json::Object{{"email", email}};
  config.as_object()["role"] = name_of(Role::owner);

  const IssuedKey key = full_key(view.tenant(), CredentialClass::person, "recovery key", member);
  const auto plan = plan_own_changes(
      view,
      {{.kind = std::string(rules::member_kind), .id = member, .config = config}, key.change()});
  const IssuedInvitation invitation(view.tenant(), member,
                                    group.now() + SignInPolicy::of(view).invitation_life);
  json::Object recovered{{"tenant", view.profile().name},
                         {"member", member},
                         {"added", !known},
                         {"id", key.id()},
                         {"ownerKey", key.secret()},
                         {"signInLink", invitation.url(public_url)}};
  if (view.fault()) return std::unexpected(unreadable(*view.fault()));
  SETTLED_TRY(plan);

  ledger::Event event = rules::record_of(*plan);
  event.type = EventType::recovery;
  event.tenant = view.tenant();
  event.via = Channel::cli;
  key.attach_digest(event);
  invitation.attach(event);
  group.append(std::move(event));
  return recovered;
}

}  // namespace settled::api
