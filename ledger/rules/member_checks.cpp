#include "ledger/json/parse.h"
#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/members.h"
#include "ledger/rules/named_checks.h"

namespace settled::rules {
namespace {

bool is_owner(const json::Value* member) {
  return member != nullptr && json::text(*member, "role") == name_of(Role::owner);
}

// A key left behind would come back to life for a later member with the same id.
void delete_their_keys(const Batch& batch, std::span<PlannedChange* const> changes) {
  TextMap<PlannedChange*> deleted;
  for (PlannedChange* change : changes) {
    if (!change->refusal && change->action == Action::remove) deleted[change->request.id] = change;
  }
  if (deleted.empty()) return;
  batch.after.each(access_key_kind, [&](std::string_view key, const Resource& resource) {
    const auto holder = deleted.find(json::text(json::parse_trusted(resource.config), "member"));
    if (holder == deleted.end()) return;
    holder->second->implied.push_back({std::string(key), resource.revision});
  });
}

Decision<> check_owner_change(const Batch& batch, PlannedChange& change) {
  const auto takes_an_owner = [&](const json::Value* member) {
    return is_owner(member) ||
           (member != nullptr &&
            is_deployment_editor(batch.before, batch.operator_rules, json::text(*member, "email")));
  };
  if (batch.caller.writes_as(Role::owner) ||
      !(takes_an_owner(change.before()) || takes_an_owner(change.after()))) {
    return {};
  }
  return std::unexpected(role_refused(*change.kind, "change", Role::owner));
}

void check_membership(const Batch& batch, std::span<PlannedChange* const> changes) {
  TextMap<int> holders_of_email;
  bool has_owner = false;
  batch.after.each(member_kind, [&](std::string_view, const Resource& resource) {
    const json::Value member = json::parse_trusted(resource.config);
    ++holders_of_email[comparable_email(json::text(member, "email"))];
    has_owner = has_owner || is_owner(&member);
  });

  for (PlannedChange* change : changes) {
    const json::Value* after = change->after();
    if (after != nullptr && holders_of_email[comparable_email(json::text(*after, "email"))] > 1) {
      change->refuse({Category::conflict, "MEMBER_EMAIL_TAKEN", "Another member has this address.",
                      "Change that member instead: get_settings with the kind member lists all."});
    }
    if (!has_owner && is_owner(change->before())) {
      change->refuse({Category::conflict, "LAST_OWNER",
                      "This would leave the tenant without an owner.",
                      "Make someone else an owner first, or in the same batch."});
    }
  }
  delete_their_keys(batch, changes);
}

}  // namespace

std::span<const NamedCheck> member_checks() {
  static constexpr NamedCheck check{
      .name = "membership", .each = check_owner_change, .all = check_membership};
  return {&check, 1};
}

}  // namespace settled::rules
