#pragma once

#include <string>

#include "api/engine/group.h"
#include "ledger/log/keyring.h"
#include "ledger/rules/operator_rules.h"
#include "ledger/rules/refusal.h"

// How a tenant begins, and how its operator gets back in.
namespace settled::api {

struct Founding {
  std::string name;
  std::string owner;  // An e-mail address.
  rules::Catalog catalog = rules::Catalog::platform;
  std::string public_url{rules::default_public_url};  // For the owner's link.
};

// Checks a founding as create_tenant checks its arguments.
rules::Decision<> check_founding(const Founding& founding);

// Appends the system tenant's genesis and the first tenant, whose owners run the deployment.
// Returns {tenant, ownerKey, agentKey, verifierKey, signInLink}. Requires an empty log.
rules::Decision<json::Value> found_deployment(Group& group, const ledger::Keyring& keys,
                                              const Founding& first);

// Makes the member with this address an owner, adding them if need be, and gives them a new key.
// An empty name is the first tenant. Returns {tenant, member, added, id, ownerKey, signInLink}.
rules::Decision<json::Value> recover_ownership(
    Group& group, std::string_view tenant_name, std::string_view email,
    std::string_view public_url = rules::default_public_url);

}  // namespace settled::api
