#include "api/capabilities/change_arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "api/capabilities/wire.h"
#include "ledger/json/pointer.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/ids.h"

namespace settled::api {
namespace {

using rules::Op;

constexpr std::size_t max_agent_changes = 32;
constexpr std::size_t max_change_issues = 50;

bool defines_kind(const json::Array& changes, std::string_view name) {
  return !rules::secret_in_text(name) &&
         std::ranges::any_of(changes, [&](const json::Value& change) {
           return json::text(change, "kind") == rules::definition_kind &&
                  json::text(change, "id") == name;
         });
}

void check_change(const rules::State& state, const json::Array& changes, std::size_t index,
                  std::vector<json::Issue>& issues) {
  const json::Value& change = changes[index];
  const auto at = [&](std::string_view member) {
    return fmt::format("/changes/{}/{}", index, member);
  };
  const auto has = [&](std::string_view member) { return json::member(change, member) != nullptr; };
  const Op op = named_or(json::text(change, "op"), Op::set);

  for (const auto& [member, owner] :
       {std::pair("config", Op::set), {"act", Op::act}, {"args", Op::act}}) {
    if (op != owner && has(member)) {
      issues.push_back(
          {at(member), "not_allowed", fmt::format("Only the op {} takes this.", name_of(owner))});
    } else if (op == owner && !has(member) && member != std::string_view("args")) {
      issues.push_back({at(member), "required", fmt::format("The op {} needs this.", name_of(op))});
    }
  }
  if (auto issue = id_issue(json::text(change, "id"), at("id")))
    issues.push_back(std::move(*issue));

  const std::string_view name = json::text(change, "kind");
  const auto kind = rules::find_kind(state, name);
  if (!kind && !rules::is_reserved_kind(state.catalog(), name) && !defines_kind(changes, name)) {
    issues.push_back(unknown_kind(state, at("kind")));
  } else if (kind && !kind->takes(op)) {
    issues.push_back(
        {at("op"), "op_not_supported",
         kind->ops.empty()
             ? "This kind takes no op. Its description says how it is changed."
             : fmt::format("This kind takes only: {}.",
                           fmt::join(kind->ops | std::views::transform(name_of<Op>), ", "))});
  } else if (kind && op == Op::act && has("act") &&
             !kind->acts.contains(json::text(change, "act"))) {
    issues.push_back(
        {at("act"), "act_unknown",
         fmt::format("This kind's acts are: {}.", fmt::join(std::views::keys(kind->acts), ", "))});
  }
}

std::string expected_pointer(std::string_view key) {
  std::string pointer = "/expected";
  json::append_token(pointer, key);
  return pointer;
}

}  // namespace

std::optional<json::Issue> id_issue(std::string_view id, std::string path) {
  if (id.contains('\0'))
    return json::Issue{std::move(path), "unstorable_text", "An id may not hold the character NUL."};
  if (!id.empty() && id.find_first_not_of(" \t\r\n") == std::string_view::npos)
    return json::Issue{std::move(path), "too_small", "An id may not be blank."};
  return std::nullopt;
}

rules::Decision<> check_changes(const Call& call, const rules::State& state) {
  const json::Array& changes = json::items(call.arguments, "changes");
  if (call.principal.is_agent() && changes.size() > max_agent_changes) {
    return invalid_argument(
        "/changes", "too_big",
        fmt::format("An agent's batch has at most {} changes.", max_agent_changes));
  }
  std::vector<json::Issue> issues;
  for (std::size_t i = 0; i < changes.size() && issues.size() < max_change_issues; ++i) {
    check_change(state, changes, i, issues);
  }
  if (!issues.empty()) return std::unexpected(invalid_arguments(std::move(issues)));
  return {};
}

rules::Decision<> check_expected(const Call& call, std::span<const rules::ChangeRequest> requests) {
  const json::Object& expected = call.arguments.at("expected").as_object();
  std::set<std::string, std::less<>> keys;
  std::vector<json::Issue> issues;
  for (const rules::ChangeRequest& request : requests) {
    const auto [key, added] = keys.insert(rules::key_of(request.kind, request.id));
    if (added && !expected.contains(*key)) {
      issues.push_back(
          {expected_pointer(*key), "missing",
           "Give the hash that you read for this key, or null if nothing was stored."});
    }
  }
  for (const auto& member : expected) {
    if (issues.size() < max_change_issues && !keys.contains(std::string_view(member.key()))) {
      issues.push_back(
          {expected_pointer(member.key()), "unrecognized_key", "No change has this key."});
    }
  }
  if (!issues.empty()) return std::unexpected(invalid_arguments(std::move(issues)));
  return {};
}

std::vector<rules::ChangeRequest> take_changes(json::Value changes, const rules::State& state) {
  std::vector<rules::ChangeRequest> requests;
  requests.reserve(changes.as_array().size());
  for (json::Value& change : changes.as_array()) {
    const Op op = named_or(json::text(change, "op"), Op::set);
    json::Value* body = change.as_object().if_contains(op == Op::act ? "args" : "config");
    rules::ChangeRequest& request = requests.emplace_back(
        rules::ChangeRequest{.kind = std::string(json::text(change, "kind")),
                             .id = std::string(json::text(change, "id")),
                             .op = op,
                             .config = body != nullptr ? std::move(*body) : json::Object(),
                             .act = std::string(json::text(change, "act"))});
    const auto kind =
        request.id.empty() && op == Op::set ? rules::find_kind(state, request.kind) : nullptr;
    if (kind) request.id = rules::carried_id(*kind, request.config);
  }
  return requests;
}

}  // namespace settled::api
