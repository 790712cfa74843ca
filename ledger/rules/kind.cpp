#include "ledger/rules/kind.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "ledger/rules/ids.h"
#include "ledger/rules/named_checks.h"

namespace settled::rules {
namespace {

using Issues = std::vector<json::Issue>;

std::expected<Shape, Issues> compile_shape(const json::Value& definition, Role default_read,
                                           json::Lengths lengths) {
  Issues issues;
  auto schema = json::Schema::compile(definition.at("schema"), lengths);
  if (!schema) {
    issues = std::move(schema.error());
    for (json::Issue& issue : issues) issue.path.insert(0, "/schema");
  }
  std::vector<EffectRule> effects;
  const json::Array& rules = json::items(definition, "effects");
  for (std::size_t i = 0; i < rules.size(); ++i) {
    auto when = Condition::compile(rules[i].at("when"));
    if (when) {
      effects.push_back({std::string(json::text(rules[i], "effect")),
                         named_or(json::text(rules[i], "risk"), Risk::high), std::move(*when)});
    } else {
      when.error().path.insert(0, fmt::format("/effects/{}/when", i));
      issues.push_back(std::move(when.error()));
    }
  }
  if (!issues.empty()) return std::unexpected(std::move(issues));
  return Shape{.schema = std::move(*schema),
               .read = named_or(json::text(definition, "read"), default_read),
               .effects = std::move(effects),
               .check = find_named_check(json::text(definition, "check")),
               .closed_to_agents = json::flag(definition, "closedToAgents")};
}

// The members that only a built-in kind's definition can have.
void read_built_in_members(const json::Value& definition, Kind& kind) {
  kind.domain = named_or(json::text(definition, "scope"), Domain::organization);
  kind.writers = named_or(json::text(definition, "writers"), Writers::anyone);
  kind.takes_secrets = !json::flag(definition, "refusesSecrets");
  kind.secret_names =
      json::flag(definition, "holdsSchemas") ? SecretNames::ignore : SecretNames::count;
  kind.owner = json::text(definition, "ownedBy");
  for (const json::Value& part : json::items(definition, "idParts")) {
    kind.id_parts.push_back({std::string(json::text(part, "field")),
                             named_or(json::text(part, "form"), IdPart::Form::word)});
  }
  kind.reserved_ids = json::texts(definition, "reservedIds");
  for (const json::Value& act : json::items(definition, "acts")) {
    kind.acts.emplace(json::text(act, "name"), Act{json::Schema::compile(act.at("args")).value(),
                                                   std::string(json::text(act, "effect")),
                                                   named_or(json::text(act, "risk"), Risk::high)});
  }
}

}  // namespace

std::expected<Kind, Issues> Kind::compile(json::Value definition, json::Lengths lengths) {
  const json::Value* order = json::member(definition, "order");
  Kind kind{.order = order != nullptr ? order->to_number<int>() : user_kind_order,
            .ids = named_or(json::text(definition, "ids"), IdForm::path),
            .base_risk = named_or(json::text(definition, "baseRisk"), Risk::low),
            .read = named_or(json::text(definition, "read"), Role::member),
            .write = named_or(json::text(definition, "write"), Role::developer)};
  read_built_in_members(definition, kind);
  if (json::member(definition, "ops") == nullptr) kind.ops = {Op::set, Op::remove};
  for (const json::Value& op : json::items(definition, "ops")) {
    kind.ops.push_back(named_or(op.as_string(), Op::set));
  }

  if (kind.ids == IdForm::policy) {
    for (const auto& [id, policy] : definition.at("policies").as_object()) {
      auto shape = compile_shape(policy, Role::admin, lengths);
      SETTLED_TRY(shape);
      kind.policies.emplace(id, std::move(*shape));
    }
  } else {
    auto shape = compile_shape(definition, kind.read, lengths);
    SETTLED_TRY(shape);
    kind.common_shape = std::move(*shape);
  }
  kind.definition = std::move(definition);
  return kind;
}

bool Kind::takes(Op op) const { return std::ranges::find(ops, op) != ops.end(); }

Decision<const Shape*> Kind::shape_of(std::string_view id) const {
  SETTLED_TRY(check_id(*this, id));
  if (const Shape* shape = find_shape(id)) return shape;
  return std::unexpected(
      Refusal{Category::validation, "UNKNOWN_POLICY_TYPE", "There is no such policy.",
              fmt::format("The policies are {}.", fmt::join(std::views::keys(policies), ", "))});
}

const Shape* Kind::find_shape(std::string_view id) const {
  if (common_shape) return &*common_shape;
  const auto policy = policies.find(id);
  return policy == policies.end() ? nullptr : &policy->second;
}

std::string_view Kind::role_refusal() const {
  const std::string_view code = json::text(definition, "roleRefusal");
  return code.empty() ? "FORBIDDEN" : code;
}

}  // namespace settled::rules
