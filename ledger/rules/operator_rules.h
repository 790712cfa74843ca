#pragma once

#include <map>
#include <string>
#include <vector>

#include "ledger/rules/addresses.h"

namespace settled::rules {

// What the operator decides when starting the server, and no tenant can change.
struct OperatorRules {
  AddressRules addresses;
  std::vector<std::string> deployment_editors;  // E-mail addresses.
  // The one origin to which the key in each environment variable may be sent.
  std::map<std::string, std::string, std::less<>> provider_key_origins;
};

}  // namespace settled::rules
