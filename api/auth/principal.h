#pragma once

#include <optional>

#include "api/auth/access_key.h"
#include "ledger/rules/caller.h"
#include "ledger/rules/refusal.h"
#include "projections/view.h"

namespace settled::api {

// A caller whose key or session is good.
struct Principal {
  PresentedKey key;
  rules::Caller caller;
  Scopes scopes;
  std::vector<std::string> reveals;
  std::optional<Micros> expires;
  std::vector<std::string> issuers;  // The other members through whose hands the credential came.

  // Those of them whose hands it came through while a rule asked for someone else. Even what is
  // proposed with it counts as theirs too.
  std::vector<std::string> custodians;

  ledger::Actor as_approver() const;
  ledger::Actor as_proposer() const;

  TenantId tenant() const { return key.tenant; }
  bool is_agent() const { return caller.is_agent(); }
};

// Who holds this key, with the role that they have in `view`. Over MCP, everyone is an agent.
// Over the console, and only there, `key` is a session's cookie.
rules::Decision<Principal> authenticate(const projections::View& view, const PresentedKey& key,
                                        Channel via, Micros now);

// The caller of an earlier event, with the rights that they have now. A key must still be good; a
// console's session need not have lasted.
rules::Decision<Principal> principal_of_past_call(const projections::View& view,
                                                  const ledger::Event& event, Micros now);

rules::Refusal missing_key();
rules::Refusal invalid_key();

}  // namespace settled::api
