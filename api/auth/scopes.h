#pragma once

#include <bitset>
#include <cstdint>
#include <initializer_list>

#include "ledger/json/value.h"
#include "ledger/log/event.h"
#include "ledger/names.h"

namespace settled::api {

enum class Scope : std::uint8_t {
  mcp_connect,
  settings_read,
  settings_write,
  audit_read,
  connectors_read,
  connectors_write,
  credits_spend,
  admin,
};

}  // namespace settled::api

template <>
inline constexpr auto settled::names<settled::api::Scope> =
    words("mcp:connect", "settings:read", "settings:write", "audit:read", "connectors:read",
          "connectors:write", "credits:spend", "admin");

namespace settled::api {

class Scopes {
 public:
  Scopes() = default;
  Scopes(std::initializer_list<Scope> scopes);
  static Scopes from_json(const json::Array& scope_names);
  static Scopes default_for(CredentialClass credential_class);

  bool has(Scope scope) const { return bits_.test(std::to_underlying(scope)); }
  Scopes within(Scopes limit) const;
  json::Array to_json() const;
  bool operator==(const Scopes&) const = default;

 private:
  std::bitset<names<Scope>.size()> bits_;
};

}  // namespace settled::api
