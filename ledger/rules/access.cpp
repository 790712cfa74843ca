#include "ledger/rules/access.h"

#include <fmt/core.h>

#include <algorithm>

#include "ledger/rules/catalog.h"
#include "ledger/rules/members.h"
#include "ledger/rules/projects.h"

namespace settled::rules {
namespace {

std::unexpected<Refusal> forbidden(std::string code, std::string error, std::string hint) {
  return std::unexpected(
      Refusal{Category::permission, std::move(code), std::move(error), std::move(hint)});
}

std::unexpected<Refusal> for_people_only(std::string error) {
  return forbidden("SETTINGS_TALE_ONLY", std::move(error),
                   "Ask a person to do it with their own key, by `settled` or over REST.");
}

std::unexpected<Refusal> out_of_reach(const Caller& caller) {
  return std::unexpected(
      Refusal{Category::permission,
              "FORBIDDEN",
              "This credential is limited to other keys.",
              "It reaches only the keys that start with one of data.prefixes.",
              {{"prefixes", json::Array(caller.prefixes.begin(), caller.prefixes.end())}}});
}

Decision<> check_read_role(const Caller& caller, const Kind& kind, Role needed) {
  if (kind.domain == Domain::instance &&
      (caller.key_class != CredentialClass::person || !caller.reads_as(needed))) {
    return forbidden("FORBIDDEN_INSTANCE_ADMIN", "This belongs to the whole deployment.",
                     "It takes an admin with a personal key, not an agent's or an app's.");
  }
  if (!caller.reads_as(needed)) return std::unexpected(role_refused(kind, "read", needed));
  return {};
}

}  // namespace

Refusal role_refused(const Kind& kind, std::string_view verb, Role needed) {
  return {Category::permission, std::string(kind.role_refusal()),
          fmt::format("Your role may not {} this.", verb),
          fmt::format("It takes the role {} or above. Ask someone who has it.", name_of(needed))};
}

Refusal nothing_stored() {
  return {Category::not_found, "SETTINGS_NOT_FOUND", "Nothing is stored under this key.",
          "get_settings lists the kinds, and the resources of each."};
}

Decision<> check_read_kind(const Caller& caller, const NamedKind& kind) {
  if (!caller.reaches_into(kind.name)) return out_of_reach(caller);
  return check_read_role(caller, *kind.kind, kind.kind->read);
}

Decision<> check_read(const State& now, const Caller& caller, const Kind& kind,
                      std::string_view key) {
  if (!caller.reaches(key)) return out_of_reach(caller);
  const Shape* shape = kind.find_shape(id_of(key));
  if (shape != nullptr && shape->closed_to_agents && caller.is_agent()) {
    return for_people_only("This policy is closed to agents, for reading too.");
  }
  SETTLED_TRY(check_read_role(caller, kind, shape != nullptr ? shape->read : Role::admin));
  if (kind.domain == Domain::project) return check_project_read(now, caller, kind, id_of(key));
  return {};
}

bool may_read(const State& now, const Caller& caller, std::string_view key) {
  const auto kind = find_kind(now, kind_of(key));
  if (!kind) return caller.reaches(key) && caller.reads_as(Role::admin);
  return check_read(now, caller, *kind, key).has_value();
}

bool is_deployment_editor(const State& now, const OperatorRules& operator_rules,
                          std::string_view email) {
  return now.runs_deployment() &&
         std::ranges::any_of(operator_rules.deployment_editors, [&](const std::string& listed) {
           return comparable_email(listed) == comparable_email(email);
         });
}

Decision<> check_write(const State& now, const Caller& caller, const Kind& kind,
                       const OperatorRules& operator_rules) {
  if (kind.writers == Writers::people && caller.credential_class != CredentialClass::person) {
    return for_people_only("Only a person may change this kind.");
  }
  if (kind.writers == Writers::no_agents && caller.is_agent()) {
    return for_people_only("Only the application or a person may change this kind.");
  }
  if (kind.domain == Domain::instance) {
    const auto member = find_member(now, caller.member);
    if (caller.writes_as(kind.write) && member &&
        is_deployment_editor(now, operator_rules, member->email)) {
      return {};
    }
    return forbidden("FORBIDDEN_DEPLOYMENT_EDITOR", "You are not an editor of this deployment.",
                     "The operator names editors among the first tenant's admins, with `settled "
                     "serve --deployment-editor EMAIL`.");
  }
  if (!caller.writes_as(kind.write))
    return std::unexpected(role_refused(kind, "change", kind.write));
  return {};
}

Decision<> check_addressable(const State& state, const Kind& kind, std::string_view id, bool sets) {
  if (!kind.owner.empty()) return check_owner_exists(state, kind.owner, id);
  if (std::ranges::count(kind.reserved_ids, id) == 0) return {};
  if (!sets) return std::unexpected(nothing_stored());
  return std::unexpected(Refusal{
      Category::validation, std::string(json::text(kind.definition, "reservedRefusal")),
      "This name belongs to one that is built into the application.", "Choose another name."});
}

}  // namespace settled::rules
