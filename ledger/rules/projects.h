#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ledger/rules/kind.h"
#include "ledger/rules/state.h"

// What the application has reported of its projects, agents and tasks. The id of every resource
// that belongs to a project starts with the project's.
namespace settled::rules {

inline constexpr std::string_view project_kind = "project";
inline constexpr std::string_view agent_kind = "agent";
inline constexpr std::string_view task_kind = "task";

inline std::string_view project_of(std::string_view id) { return id.substr(0, id.find('/')); }

// The fact's config; null if it has not been reported.
std::shared_ptr<const json::Value> find_fact(const State& state, std::string_view kind,
                                             std::string_view id);

// A project without teams is for every member; another for its teams' members, and admins.
Decision<> check_project_read(const State& now, const Caller& caller, const Kind& kind,
                              std::string_view id);

// Requires `owner` to be one of the three kinds above.
Decision<> check_owner_exists(const State& state, std::string_view owner, std::string_view id);

// The ids of the projects that are not archived, the one reported last first.
std::vector<std::string> open_projects(const State& state);

}  // namespace settled::rules
