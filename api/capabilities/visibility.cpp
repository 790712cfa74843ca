#include "api/capabilities/visibility.h"

#include <algorithm>
#include <set>

#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"

namespace settled::api {

bool sees_change(const rules::State& now, const rules::Caller& caller, const ledger::Event& event,
                 const ledger::Change& change) {
  // A change that was not applied holds only what its sender wrote.
  if (change.outcome != Outcome::applied && event.actor.credential == caller.credential)
    return true;
  return rules::may_read(now, caller, change.key);
}

bool sees_whole_event(const rules::State& now, const rules::Caller& caller,
                      const ledger::Event& event) {
  if (event.changes.empty()) return caller.prefixes.empty() && caller.reads_as(Role::admin);
  return std::ranges::all_of(event.changes, [&](const ledger::Change& change) {
    return sees_change(now, caller, event, change);
  });
}

Sight sight_of(const rules::State& now, const rules::Caller& caller, std::string_view kind) {
  const std::string name(kind);
  const auto found = rules::find_kind(now, name);
  const bool is_admin = caller.reads_as(Role::admin);
  const bool reads_any = found ? rules::check_read_kind(caller, {name, found}).has_value()
                               : is_admin && caller.reaches_into(name);
  if (!reads_any) return Sight::none;
  if (found && found->ids == rules::IdForm::none)
    return caller.reaches(name) ? Sight::all : Sight::none;
  const bool differs_by_key =
      found && ((found->ids == rules::IdForm::policy && (caller.is_agent() || !is_admin)) ||
                (found->domain == rules::Domain::project && !is_admin));
  return caller.reaches(name + '/') && !differs_by_key ? Sight::all : Sight::some;
}

bool sees_everything(const rules::Caller& caller) {
  return caller.prefixes.empty() && caller.reads_as(Role::admin) &&
         caller.credential_class == CredentialClass::person;
}

std::vector<std::string> reachable_prefixes(const rules::Caller& caller, std::string_view kind) {
  const std::string whole = std::string(kind) + '/';
  if (caller.reaches(whole)) return {whole};
  std::vector<std::string> prefixes;
  for (const std::string& prefix : std::set(caller.prefixes.begin(), caller.prefixes.end())) {
    if (prefix.starts_with(whole) && (prefixes.empty() || !prefix.starts_with(prefixes.back()))) {
      prefixes.push_back(prefix);
    }
  }
  return prefixes;
}

rules::Refusal key_unreadable() {
  return {rules::Category::permission, "FORBIDDEN", "You may not read this key.",
          "get_settings without arguments shows what you may read."};
}

}  // namespace settled::api
