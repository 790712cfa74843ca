#pragma once

#include <string>
#include <string_view>

#include "ledger/rules/state.h"

namespace settled::rules {

inline constexpr std::string_view provider_kind = "provider";
inline constexpr std::string_view provider_credential_kind = "provider-credential";

// The key of the provider's default credential; empty if it has none.
std::string default_credential(const State& state, std::string_view provider);

}  // namespace settled::rules
