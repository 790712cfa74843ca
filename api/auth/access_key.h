#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/auth/scopes.h"
#include "ledger/log/crypto.h"
#include "ledger/rules/plan.h"

namespace settled::api {

// What a key may do: the config of a resource of the kind `access-key`.
struct Grant {
  CredentialClass credential_class = CredentialClass::agent;
  std::string name;
  std::string member;
  std::string issued_by;  // A member; empty for the operator.
  std::vector<std::string>
      earlier_issuers;  // Through whose hands the issuer's own credential came.
  std::vector<std::string> custodians;
  Scopes scopes;
  std::vector<std::string> prefixes;
  std::vector<std::string> reveals;  // Prefixes of the keys whose secrets it may see.
  std::optional<Micros> expires;

  static Grant from_config(std::string_view config);
  json::Value to_config() const;
};

// A token is one of these, then its tenant and 24 random bytes, both in hex.
inline constexpr std::string_view key_prefix = "stl_";
inline constexpr std::string_view session_prefix = "stl_s_";
inline constexpr std::string_view invitation_prefix = "stl_i_";

std::string new_token(std::string_view prefix, TenantId tenant);

// A key or another token, as a caller presents it. It names its tenant, so that no argument has to.
struct PresentedKey {
  TenantId tenant = 0;
  ledger::Hash digest{};

  static std::optional<PresentedKey> parse(std::string_view key,
                                           std::string_view prefix = key_prefix);
};

// A new key. Only its digest is ever stored.
class IssuedKey {
 public:
  IssuedKey(TenantId tenant, Grant grant);

  const std::string& id() const { return id_; }
  const std::string& secret() const { return secret_; }

  rules::ChangeRequest change() const;

  // Adds the digest to the event that applies change(). The event then points into this key.
  void attach_digest(ledger::Event& event) const;

 private:
  Grant grant_;
  std::string id_;
  std::string secret_;
  ledger::Hash digest_;
};

}  // namespace settled::api
