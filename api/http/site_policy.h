#pragma once

#include <string>
#include <vector>

#include "api/http/message.h"
#include "ledger/rules/refusal.h"

namespace settled::api {

// Keeps web pages of other sites from reaching the server, also by rebinding a name to its address.
struct SitePolicy {
  std::vector<std::string> hosts;    // Besides the loopback names. Ports are not compared.
  std::vector<std::string> origins;  // Besides the server's own.

  rules::Decision<> check(const HttpRequest& request) const;
};

}  // namespace settled::api
