#include "ledger/json/web_address.h"

#include <arpa/inet.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

namespace settled::json {
namespace {

constexpr std::size_t ipv4_offset = 12;
constexpr std::size_t address_bits = 128;

IpAddress mapped_ipv4(const void* four_bytes) {
  IpAddress address;
  address.bytes[ipv4_offset - 2] = address.bytes[ipv4_offset - 1] = 0xFF;
  std::copy_n(static_cast<const std::uint8_t*>(four_bytes), 4, &address.bytes[ipv4_offset]);
  return address;
}

bool is_mapped_ipv4(const IpAddress& address) {
  return address == mapped_ipv4(&address.bytes[ipv4_offset]);
}

std::optional<IpAddress> standard_ip(const std::string& text) {
  IpAddress address;
  if (inet_pton(AF_INET6, text.c_str(), address.bytes.data()) == 1) return address;
  in_addr ipv4{};
  if (inet_pton(AF_INET, text.c_str(), &ipv4) == 1) return mapped_ipv4(&ipv4);
  return std::nullopt;
}

IpAddress cut_to_prefix(IpAddress address, std::size_t bits) {
  for (std::uint8_t& byte : address.bytes) {
    const std::size_t kept = std::min<std::size_t>(bits, 8);
    byte &= static_cast<std::uint8_t>(0xFF00U >> kept);
    bits -= kept;
  }
  return address;
}

class NetworkList {
 public:
  NetworkList(std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts) networks_.push_back(IpNetwork::parse(text).value());
  }

  bool contains(const IpAddress& address) const {
    return std::ranges::any_of(networks_,
                               [&](const IpNetwork& each) { return each.contains(address); });
  }

 private:
  std::vector<IpNetwork> networks_;
};

// The IPv4 address that a gateway or a tunnel would pass an IPv6 address on to.
std::optional<IpAddress> carried_ipv4(const IpAddress& address) {
  static const NetworkList six_to_four{"2002::/16"};
  static const NetworkList translated{"64:ff9b::/96", "64:ff9b:1::/48", "::/96", "::ffff:0:0:0/96"};
  if (six_to_four.contains(address)) return mapped_ipv4(&address.bytes[2]);
  if (translated.contains(address)) return mapped_ipv4(&address.bytes[ipv4_offset]);
  return std::nullopt;
}

// Requires lower case and no trailing dot.
Reach reach_of_name(const std::string& name) {
  static const RE2 metadata(
      R"(metadata(?:\.google\.internal|\.goog|\.tencentyun\.com)?|instance-data(?:\..*internal)?)");
  static const RE2 inside(R"([^.]*|.*\.(?:local|internal|localdomain|lan|home\.arpa))");
  if (RE2::FullMatch(name, metadata)) return Reach::metadata;
  return RE2::FullMatch(name, inside) ? Reach::inside : Reach::internet;
}

}  // namespace

std::optional<IpAddress> IpAddress::from_bytes(std::string_view raw) {
  if (raw.size() == 4) return mapped_ipv4(raw.data());
  IpAddress address;
  if (raw.size() != address.bytes.size()) return std::nullopt;
  std::ranges::copy(raw, address.bytes.begin());
  return address;
}

Reach IpAddress::reach() const {
  static const NetworkList metadata{
      "169.254.169.254",                                         // Most clouds.
      "169.254.170.2",   "169.254.170.23",     "fd00:ec2::/32",  // AWS.
      "fd20:ce::254",                                            // Google.
      "168.63.129.16",                                           // Azure.
      "100.100.100.200",                                         // Alibaba.
      "169.254.0.23",                                            // Tencent.
      "192.0.0.192",     "fd00:c1::a9fe:a9fe",                   // Oracle.
      "fe80::a9fe:a9fe",                                         // OpenStack.
  };
  static const NetworkList routed{"0.0.0.0/0", "2000::/3", "64:ff9b::/96"};
  static const NetworkList special{
      "0.0.0.0/8",     "10.0.0.0/8",      "100.64.0.0/10",  "127.0.0.0/8",    "169.254.0.0/16",
      "172.16.0.0/12", "192.0.0.0/24",    "192.0.2.0/24",   "192.88.99.0/24", "192.168.0.0/16",
      "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",    "2001::/23",
      "2001:db8::/32", "3fff::/20"};

  if (metadata.contains(*this)) return Reach::metadata;
  const Reach own =
      routed.contains(*this) && !special.contains(*this) ? Reach::internet : Reach::inside;
  const std::optional<IpAddress> carried = carried_ipv4(*this);
  return carried ? std::max(own, carried->reach()) : own;
}

std::optional<IpNetwork> IpNetwork::parse(std::string_view text) {
  static const RE2 shape(R"(([[:xdigit:]:.]+)(?:/(\d{1,3}))?)");
  std::string written;
  std::string length;
  if (!RE2::FullMatch(text, shape, &written, &length)) return std::nullopt;
  const std::optional<IpAddress> first = standard_ip(written);
  const std::size_t implied_bits = written.contains(':') ? 0 : 8 * ipv4_offset;
  const std::size_t bits = length.empty() ? address_bits : implied_bits + std::stoul(length);
  if (!first || bits > address_bits || cut_to_prefix(*first, bits) != *first) return std::nullopt;
  return IpNetwork{*first, bits};
}

bool IpNetwork::contains(const IpAddress& address) const {
  return is_mapped_ipv4(address) == is_mapped_ipv4(first) &&
         cut_to_prefix(address, prefix_bits) == first;
}

std::optional<WebAddress> WebAddress::parse(std::string_view url) {
  static const RE2 shape(
      R"((?s)http(s?)://([^/?#\\]*@)?)"
      R"((?:\[([[:xdigit:].]*:[[:xdigit:]:.]*)\]|([\w-]+(?:\.[\w-]+)*)\.?)(?::(\d{0,5}))?(?:[/?#].*)?)");
  static const RE2 ends_in_number(R"((?:.*\.)?(?:\d+|0x[[:xdigit:]]*))");
  constexpr unsigned long max_port = 65535;

  std::string lowered(url);
  std::ranges::transform(lowered, lowered.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  std::string secure;
  std::string user_info;
  std::string ipv6;
  std::string name;
  std::string port;
  if (!RE2::FullMatch(lowered, shape, &secure, &user_info, &ipv6, &name, &port) ||
      (!port.empty() && std::stoul(port) > max_port)) {
    return std::nullopt;
  }

  WebAddress address{.is_https = !secure.empty(), .has_user_info = !user_info.empty()};
  if (name == "localhost" || name.ends_with(".localhost")) name = "127.0.0.1";
  if (!ipv6.empty()) {
    address.ip = standard_ip(ipv6);
    if (!address.ip) return std::nullopt;
  } else if (RE2::FullMatch(name, ends_in_number)) {
    in_addr ipv4{};
    if (inet_aton(name.c_str(), &ipv4) == 0) return std::nullopt;
    address.ip = mapped_ipv4(&ipv4);
  }
  address.reach = address.ip ? address.ip->reach() : reach_of_name(name);
  return address;
}

}  // namespace settled::json
