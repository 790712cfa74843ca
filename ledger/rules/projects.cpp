#include "ledger/rules/projects.h"

#include <fmt/core.h>

#include <algorithm>

#include "ledger/json/parse.h"
#include "ledger/memo.h"
#include "ledger/rules/catalog.h"

namespace settled::rules {
namespace {

std::unexpected<Refusal> fact_not_found(std::string_view kind) {
  std::string_view code = "PROJECT_NOT_FOUND";
  if (kind == agent_kind) code = "PROJECT_AGENT_NOT_FOUND";
  if (kind == task_kind) code = "TASK_NOT_FOUND";
  return std::unexpected(
      Refusal{Category::not_found, std::string(code),
              fmt::format("The application has reported no such {}.", kind),
              fmt::format("get_settings with the kind {} lists those that you may read.", kind)});
}

}  // namespace

std::shared_ptr<const json::Value> find_fact(const State& state, std::string_view kind,
                                             std::string_view id) {
  static thread_local Memo<json::Value> parsed;
  const Resource fact = state.find(key_of(kind, id));
  return parsed.get(fact.exists() ? fact.config : "null", [](std::string_view text) {
    return std::make_shared<const json::Value>(json::parse_trusted(text));
  });
}

Decision<> check_project_read(const State& now, const Caller& caller, const Kind& kind,
                              std::string_view id) {
  if (caller.reads_as(Role::admin)) return {};
  const auto project = find_fact(now, project_kind, project_of(id));
  if (project->is_null()) return fact_not_found(project_kind);
  const json::Array& teams = json::items(*project, "teams");
  if (teams.empty()) return {};
  const auto member = find_fact(now, member_kind, caller.member);
  if (std::ranges::find_first_of(teams, json::items(*member, "teams")) != teams.end()) return {};
  return std::unexpected(Refusal{Category::permission, std::string(kind.role_refusal()),
                                 "This project is for the members of its teams.",
                                 "Ask an admin to add you to one of them."});
}

Decision<> check_owner_exists(const State& state, std::string_view owner, std::string_view id) {
  if (!state.find(key_of(project_kind, project_of(id))).exists())
    return fact_not_found(project_kind);
  if (!state.find(key_of(owner, id)).exists()) return fact_not_found(owner);
  return {};
}

std::vector<std::string> open_projects(const State& state) {
  std::vector<std::pair<std::uint64_t, std::string>> ranked;
  state.each(project_kind, [&](std::string_view key, const Resource& project) {
    if (json::flag(json::parse_trusted(project.config), "archived")) return;
    ranked.emplace_back(state.project_rank(id_of(key)), id_of(key));
  });
  std::ranges::sort(ranked, std::greater());
  std::vector<std::string> ids;
  ids.reserve(ranked.size());
  for (auto& [rank, id] : ranked) ids.push_back(std::move(id));
  return ids;
}

}  // namespace settled::rules
