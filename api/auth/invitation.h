#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ledger/log/event.h"

namespace settled::api {

// A new one-time link by which a member sets their password. Only its token's digest is stored.
class IssuedInvitation {
 public:
  // `issuers` go to every session of the password that it sets.
  IssuedInvitation(TenantId tenant, std::string_view member, Micros expires,
                   std::vector<std::string> issuers = {});

  // The token is in the fragment, which a browser sends to no server and no proxy.
  std::string url(std::string_view public_url) const;

  const std::string& member_key() const { return member_key_; }

  // Adds it to the event's change of member_key(). The event then points into this invitation.
  void attach(ledger::Event& event) const;

 private:
  std::string member_key_;
  std::string token_;
  std::string part_;
};

}  // namespace settled::api
