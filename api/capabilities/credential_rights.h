#pragma once

#include <string>
#include <string_view>

#include "api/auth/principal.h"
#include "ledger/rules/operator_rules.h"

// Who may give a member a credential, or take one away.
namespace settled::api {

// People manage their own keys, admins everyone's but an owner's, and an auditor changes nothing.
rules::Decision<> check_manages_keys_of(const rules::State& state, const rules::Caller& caller,
                                        const rules::OperatorRules& operator_rules,
                                        std::string_view member);

// The same, except that an auditor may invite themself, and that a narrowed key invites nobody.
rules::Decision<> check_may_invite(const rules::State& state, const Principal& inviter,
                                   const rules::OperatorRules& operator_rules,
                                   std::string_view member);

std::unexpected<rules::Refusal> key_forbidden(std::string error, std::string hint);
rules::Refusal member_not_found();

}  // namespace settled::api
