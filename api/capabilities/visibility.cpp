#include "api/capabilities/visibility.h"

#include <algorithm>

#include "ledger/rules/access.h"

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

}  // namespace settled::api
