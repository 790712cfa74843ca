#include "ledger/rules/caller.h"

#include <algorithm>

#include "ledger/rules/state.h"

namespace settled::rules {

bool has_prefix(std::span<const std::string> prefixes, std::string_view key) {
  return std::ranges::any_of(prefixes, [&](const std::string& prefix) {
    return key.starts_with(prefix) && kind_of(key) == kind_of(prefix);
  });
}

bool Caller::reaches(std::string_view key) const {
  return prefixes.empty() || has_prefix(prefixes, key);
}

bool Caller::reaches_into(std::string_view kind) const {
  return prefixes.empty() || std::ranges::any_of(prefixes, [&](const std::string& prefix) {
           return kind_of(prefix) == kind;
         });
}

}  // namespace settled::rules
