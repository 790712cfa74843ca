#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <set>

#include "ledger/json/trim.h"
#include "ledger/json/write.h"
#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/ids.h"
#include "ledger/rules/named_checks.h"
#include "ledger/rules/projects.h"
#include "ledger/rules/references.h"

namespace settled::rules {
namespace {

std::unexpected<Refusal> project_conflict(std::string code, std::string error, std::string hint) {
  return std::unexpected(
      Refusal{Category::conflict, std::move(code), std::move(error), std::move(hint)});
}

bool lists(const json::Value& config, std::string_view list, std::string_view text) {
  return std::ranges::count(json::items(config, list), json::Value(text)) > 0;
}

// An owned resource starts as its kind's `initial` says, or as the fact does where it has the
// field.
std::string initial_config(const Kind& owned, std::string_view id, const json::Value& fact) {
  const json::Value& initial = owned.definition.at("initial");
  if (initial.is_null()) return "null";
  json::Object config = id_fields(owned, id);
  for (const auto& [name, value] : initial.as_object()) {
    const json::Value* reported = json::member(fact, name);
    config[name] = reported != nullptr ? *reported : value;
  }
  return json::canonical(config);
}

void refuse_if_project_in_use(const Batch& batch, PlannedChange& change) {
  Dependents dependents;
  for (const std::string_view kind : {agent_kind, task_kind}) {
    batch.after.each(key_of(kind, change.request.id),
                     [&](std::string_view key, const Resource&) { dependents.add(batch, key); });
  }
  dependents.refuse_if_any(change);
}

// Creates and deletes, with each fact, the resources that exist for as long as it does.
void follow_facts(const Batch& batch, std::span<PlannedChange* const> changes) {
  const std::vector<NamedKind> kinds = list_kinds(batch.after);
  for (PlannedChange* change : changes) {
    const ChangeRequest& request = change->request;
    const bool removes = change->action == Action::remove;
    if (removes && request.kind == project_kind) refuse_if_project_in_use(batch, *change);
    if (auto known = check_owner_exists(batch.after, request.kind, request.id);
        !removes && !known) {
      change->refuse(std::move(known.error()));
    }
    if (change->refusal || change->action == Action::update) continue;
    for (const auto& [name, kind] : kinds) {
      if (kind->owner != request.kind) continue;
      std::string key = key_of(name, request.id);
      const Resource owned = batch.after.find(key);
      if (owned.exists() != removes) continue;
      change->implied.push_back({std::move(key), owned.revision,
                                 removes ? "" : initial_config(*kind, request.id, request.config)});
    }
  }
}

Decision<> admit_to_project(const Batch& batch, PlannedChange& change) {
  const std::string& id = change.request.id;
  if (json::flag(*find_fact(batch.after, project_kind, project_of(id)), "archived")) {
    return project_conflict("PROJECT_ARCHIVED", "This project is archived.",
                            "Someone must restore it in the application first.");
  }
  const auto owner = find_fact(batch.after, change.kind->owner, id);
  if (json::flag(*owner, "archived")) {
    return project_conflict("TASK_ARCHIVED", "This task is archived.",
                            "Someone must restore it in the application first.");
  }
  if (json::flag(*owner, "managed")) {
    return project_conflict("PROJECT_AGENT_MANAGED", "This is the project's standard agent.",
                            "It follows the policy governance/standard_agent: change that.");
  }
  return {};
}

Decision<> admit_to_task(const Batch& batch, PlannedChange& change) {
  const auto task = find_fact(batch.after, task_kind, change.request.id);
  if (!batch.caller.writes_as(Role::editor) && !lists(*task, "workers", batch.caller.member)) {
    return std::unexpected(
        Refusal{Category::permission, std::string(change.kind->role_refusal()),
                "You may not work on this task.",
                "It takes an editor of the project, or one of the task's workers."});
  }
  return admit_to_project(batch, change);
}

void keep_label_grants(PlannedChange& change) {
  const json::Value* stored =
      change.before() != nullptr ? json::member(*change.before(), "labelGrants") : nullptr;
  if (stored != nullptr) change.request.config.as_object().emplace("labelGrants", *stored);
}

std::string composed(std::string_view text, int more_options = 0) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | more_options));
  const std::unique_ptr<void, decltype(&std::free)> owner(mapped, std::free);
  return size < 0 ? "" : std::string(reinterpret_cast<const char*>(mapped), size);
}

Decision<> sort_labels(json::Array& labels) {
  std::vector<json::Issue> issues;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < labels.size() && issues.size() < max_config_issues; ++i) {
    const std::string_view label = labels[i].as_string();
    const std::string path = fmt::format("/labelGrants/{}", i);
    if (json::trimmed(label) != label || composed(label) != label) {
      issues.push_back({path, "custom", "Expected a label that is trimmed, and in Unicode NFC."});
    } else if (!seen.insert(composed(label, UTF8PROC_CASEFOLD)).second) {
      issues.push_back({path, "custom", "An earlier label is the same but for its letter case."});
    }
  }
  if (!issues.empty()) return std::unexpected(invalid_config(issues));
  std::ranges::sort(labels, json::code_unit_less,
                    [](const json::Value& label) { return label.as_string().subview(); });
  return {};
}

Decision<> admit_tools(const Batch& batch, PlannedChange& change) {
  json::Value& config = change.request.config;
  if (json::Value* labels = config.as_object().if_contains("labelGrants")) {
    SETTLED_TRY(sort_labels(labels->as_array()));
  }
  json::Array ordered;
  const json::Value& catalog =
      change.kind->definition.at_pointer("/schema/properties/tools/items/enum");
  for (const json::Value& tool : catalog.as_array()) {
    if (lists(config, "tools", tool.as_string())) ordered.push_back(tool);
  }
  config.at("tools") = std::move(ordered);
  change.config = json::canonical(config);
  return admit_to_project(batch, change);
}

// The catalog advises every member that they may write it, as it does for a task's instructions.
Decision<> admit_review_context(const Batch& batch, PlannedChange& change) {
  if (!batch.caller.writes_as(Role::editor))
    return std::unexpected(role_refused(*change.kind, "change", Role::editor));
  return admit_to_project(batch, change);
}

Decision<> check_review_context(const Batch& batch, PlannedChange& change) {
  const json::Value& after = change.request.config;
  const json::Value* before = change.before();
  const bool is_first = before == nullptr || before->is_null();
  const std::string_view reviewer = json::text(after, "reviewerAgentId");
  if (!is_first && json::text(*before, "reviewerAgentId") != reviewer) {
    return project_conflict("TASK_REVIEW_INVALID", "A task's reviewer cannot be replaced.",
                            "Keep `reviewerAgentId` as it is stored.");
  }
  const auto task = find_fact(batch.after, task_kind, change.request.id);
  const std::string_view status = json::text(*task, "status");
  if (is_first && (json::flag(*task, "touched") || (status != "backlog" && status != "todo"))) {
    return project_conflict("TASK_REVIEW_INVALID", "Work on this task has begun.",
                            "A first review context needs a task in backlog or todo, with no "
                            "runs, reviews, relatives or attachments.");
  }
  if (!is_first && (!json::flag(after, "enabled") || json::flag(*before, "enabled"))) return {};

  const std::string agent = fmt::format("{}/{}", project_of(change.request.id), reviewer);
  SETTLED_TRY(check_owner_exists(batch.after, agent_kind, agent));
  if (lists(*find_fact(batch.after, "agent-tools", agent), "tools", "task_review")) return {};
  return std::unexpected(Refusal{
      Category::permission, "TASK_REVIEW_FORBIDDEN", "The reviewer lacks the tool task_review.",
      "Add it to that agent's agent-tools, first or in the same batch."});
}

}  // namespace

std::span<const NamedCheck> project_checks() {
  static constexpr std::array checks{
      NamedCheck{.name = "facts", .all = follow_facts},
      NamedCheck{.name = "in-project", .admit = admit_to_project},
      NamedCheck{.name = "on-task", .admit = admit_to_task},
      NamedCheck{.name = "tools", .complete = keep_label_grants, .admit = admit_tools},
      NamedCheck{
          .name = "review-context", .admit = admit_review_context, .each = check_review_context},
  };
  return checks;
}

}  // namespace settled::rules
