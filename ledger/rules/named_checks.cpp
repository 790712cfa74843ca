#include "ledger/rules/named_checks.h"

#include <algorithm>

#include "ledger/check.h"
#include "ledger/rules/catalog.h"

namespace settled::rules {

bool Batch::redefines(std::string_view kind) const {
  const Resource definition = after.find(key_of(definition_kind, kind));
  return definition.exists() && definition.revision == 0;
}

Opening Batch::opening_of(std::string_view kind) const {
  return purpose == Purpose::preview && redefines(kind) ? Opening::stand_ins : Opening::values;
}

const NamedCheck* find_named_check(std::string_view name) {
  if (name.empty()) return nullptr;
  for (const auto family :
       {branding_checks(), control_checks(), definition_checks(), member_checks(), policy_checks(),
        project_checks(), provider_checks(), webhook_checks()}) {
    const auto found = std::ranges::find(family, name, &NamedCheck::name);
    if (found != family.end()) return &*found;
  }
  check_failed("a built-in kind names an unknown check");
}

}  // namespace settled::rules
