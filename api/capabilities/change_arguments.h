#pragma once

#include <optional>
#include <span>
#include <vector>

#include "api/capabilities/capability.h"
#include "ledger/rules/plan.h"

// What the settings tools ask of their arguments beyond the schema.
namespace settled::api {

// Why no kind could have this id, if that is so. An empty id counts as left out.
std::optional<json::Issue> id_issue(std::string_view id, std::string path);

rules::Decision<> check_changes(const Call& call, const rules::State& state);

// Requires checked changes. A config that names its own resource supplies a missing id.
std::vector<rules::ChangeRequest> take_changes(json::Value changes, const rules::State& state);

rules::Decision<> check_expected(const Call& call, std::span<const rules::ChangeRequest> requests);

}  // namespace settled::api
