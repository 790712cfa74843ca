#include "ledger/rules/named_checks.h"

#include <algorithm>
#include <array>

#include "ledger/check.h"

namespace settled::rules {

const NamedCheck* find_named_check(std::string_view name) {
  static constexpr std::array checks{
      NamedCheck{"definition", check_definition, check_definitions_in_use},
      NamedCheck{"membership", check_owner_change, check_membership},
      NamedCheck{"branding-images", check_branding_images},
      NamedCheck{"approval-rules", check_approval_rules},
      NamedCheck{"moderation-template", check_moderation_template},
  };
  if (name.empty()) return nullptr;
  const auto* found = std::ranges::find(checks, name, &NamedCheck::name);
  SETTLED_CHECK(found != checks.end());
  return found;
}

}  // namespace settled::rules
