#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ledger/log/event.h"
#include "ledger/rules/addresses.h"

namespace settled::rules {

inline constexpr std::string_view default_public_url = "http://127.0.0.1:7411";

// What the operator decides when starting the server, and no tenant can change.
struct OperatorRules {
  AddressRules addresses;
  std::vector<std::string> deployment_editors;  // E-mail addresses.
  // The one origin to which the key in each environment variable may be sent.
  std::map<std::string, std::string, std::less<>> provider_key_origins;
  std::optional<Micros> cooling_off;           // In place of every tenant's own.
  std::string public_url{default_public_url};  // Where people reach the console.
};

}  // namespace settled::rules
