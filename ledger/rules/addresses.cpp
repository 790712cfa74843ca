#include "ledger/rules/addresses.h"

#include <algorithm>

namespace settled::rules {

Result<AddressRules> AddressRules::allowing(std::span<const std::string> networks) {
  AddressRules rules;
  for (const std::string& text : networks) {
    const auto network = json::IpNetwork::parse(text);
    if (!network) {
      return fail(
          "\"{}\" is neither an IP address nor a network's first address and prefix length, "
          "such as 10.0.0.0/8",
          text);
    }
    rules.allowed_.push_back(*network);
  }
  return rules;
}

bool AddressRules::permits_ip(std::string_view raw_ip) const {
  const auto address = json::IpAddress::from_bytes(raw_ip);
  if (!address) return false;
  const json::Reach reach = address->reach();
  return reach == json::Reach::internet || (reach == json::Reach::inside && allows(*address));
}

std::optional<std::string_view> AddressRules::endpoint_fault(std::string_view url) const {
  const auto address = json::WebAddress::parse(url);
  if (!address) return "The address is not an http or https URL with a well-formed host.";
  if (address->has_user_info) return "The address holds a user name or a password.";
  if (address->reach == json::Reach::metadata) return "The host is a cloud's metadata service.";
  if (address->reach == json::Reach::internet) return std::nullopt;
  // A private name could resolve into any allowed network.
  if (address->ip ? allows(*address->ip) : !allowed_.empty()) return std::nullopt;
  return "The host is private, and the operator has not allowed its network.";
}

bool AddressRules::allows(const json::IpAddress& address) const {
  return std::ranges::any_of(allowed_,
                             [&](const json::IpNetwork& each) { return each.contains(address); });
}

}  // namespace settled::rules
