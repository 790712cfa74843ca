#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/error.h"
#include "ledger/json/web_address.h"

namespace settled::rules {

// Where an address that a user entered may lead: to the internet, and to the networks that the
// operator allows, by default none. Never to a cloud's metadata service. Pure: it uses no DNS.
class AddressRules {
 public:
  // Each of `networks` is a CIDR block or a single IP address.
  static Result<AddressRules> allowing(std::span<const std::string> networks);

  // For the moment of connecting. `raw_ip` is 4 or 16 bytes in network order; all else is refused.
  bool permits_ip(std::string_view raw_ip) const;

  // Why the URL may not be stored as an endpoint, in a sentence that does not quote it. A name that
  // passes may still resolve to an address that permits_ip() refuses.
  std::optional<std::string_view> endpoint_fault(std::string_view url) const;

 private:
  bool allows(const json::IpAddress& address) const;

  std::vector<json::IpNetwork> allowed_;
};

}  // namespace settled::rules
