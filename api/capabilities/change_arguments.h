#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/capabilities/capability.h"
#include "ledger/rules/plan.h"

// What plan_settings and apply_settings ask of their arguments beyond the schema.
namespace settled::api {

rules::Decision<> check_changes(const Call& call, const rules::State& state);

// These require checked changes.
rules::Decision<> check_expected(const Call& call);
std::vector<rules::ChangeRequest> take_changes(json::Value changes);

// The content of the note part: reason, ticket and client. Empty if the call has none of them.
rules::Decision<std::string> note_of(const Call& call);

}  // namespace settled::api
