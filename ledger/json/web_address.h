#pragma once

// Where an IP address or an http(s) URL leads, as far as that can be told without DNS.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace settled::json {

enum class Reach : std::uint8_t {
  internet,
  inside,    // Loopback, private, link-local, multicast or reserved.
  metadata,  // A cloud's instance metadata service, which hands out credentials.
};

// IPv4 is held in its IPv6-mapped form, so that both spellings are one address.
struct IpAddress {
  // From 4 or 16 bytes in network order.
  static std::optional<IpAddress> from_bytes(std::string_view raw);

  // An address that carries an IPv4 one (NAT64, 6to4) reaches no further than that does.
  Reach reach() const;

  bool operator==(const IpAddress&) const = default;

  std::array<std::uint8_t, 16> bytes{};
};

struct IpNetwork {
  // `10.0.0.0/8`, `fd00::/8` or a single address, in standard spelling and with no bit set past
  // the prefix.
  static std::optional<IpNetwork> parse(std::string_view text);

  // An IPv6 network holds no IPv4 address, even `::/0`.
  bool contains(const IpAddress& address) const;

  IpAddress first;
  std::size_t prefix_bits = 0;  // Of all 128.
};

struct WebAddress {
  // Reads the scheme and authority of an http or https URL. IPv4 counts in every spelling that
  // resolvers accept, such as `0x7f.1`. A host that clients could read in different ways, such as
  // one with escapes or non-ASCII letters, is refused.
  static std::optional<WebAddress> parse(std::string_view url);

  bool is_https = false;
  bool has_user_info = false;
  Reach reach = Reach::internet;
  std::optional<IpAddress> ip;  // If the host is one. `localhost` is 127.0.0.1.
};

}  // namespace settled::json
