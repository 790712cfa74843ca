#pragma once

#include <string_view>

#include "ledger/rules/kind.h"
#include "ledger/rules/operator_rules.h"
#include "ledger/rules/state.h"

// Who may read and change what. `now` has the members, teams and projects that decide it.
namespace settled::rules {

// Whether the caller may read any resource of the kind, and whether this one.
Decision<> check_read_kind(const Caller& caller, const NamedKind& kind);
Decision<> check_read(const State& now, const Caller& caller, const Kind& kind,
                      std::string_view key);

// Whether the caller may read what is, or once was, stored under the key. What belonged to a kind
// or a project that has since been deleted is for admins and auditors.
bool may_read(const State& now, const Caller& caller, std::string_view key);

// Besides the right to read it.
Decision<> check_write(const State& now, const Caller& caller, const Kind& kind,
                       const OperatorRules& operator_rules);

// Whether the operator lists the address as an editor of the deployment. Any admin can give a
// member any address, so it counts only in the tenant that runs the deployment, where only an owner
// may hand out such an address or such a member's keys.
bool is_deployment_editor(const State& now, const OperatorRules& operator_rules,
                          std::string_view email);

// Refuses an id that names nothing which could be stored: a reserved one, or one whose project,
// agent or task is unknown.
Decision<> check_addressable(const State& state, const Kind& kind, std::string_view id, bool sets);

Refusal role_refused(const Kind& kind, std::string_view verb, Role needed);
Refusal nothing_stored();

}  // namespace settled::rules
