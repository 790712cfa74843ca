#include <fmt/core.h>

#include <algorithm>

#include "ledger/json/parse.h"
#include "ledger/json/pointer.h"
#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/change_control.h"
#include "ledger/rules/named_checks.h"
#include "ledger/rules/references.h"

namespace settled::rules {
namespace {

void check_referenced_kinds(const Batch& batch, const Shape& shape, PlannedChange& change) {
  for (const std::string& name : shape.schema.referenced_kinds()) {
    const auto target = find_kind(batch.after, name);
    // Nothing may refer to a key, since nothing may stand in the way of revoking one.
    if (target && target->ids != IdForm::none && target->owner.empty() && name != access_key_kind)
      continue;
    change.refuse(invalid_config(
        {{json::Issue{"/schema", "unknown_reference",
                      fmt::format("x-ref cannot name {}. It takes a kind with ids, other than "
                                  "access-key and the settings of projects, that is "
                                  "defined already or in this batch.",
                                  name)}}}));
  }
}

std::vector<json::Issue> misfit_issues(const Batch& batch, const Shape& shape, std::string_view key,
                                       const Resource& resource) {
  const Opening opening = batch.opening_of(kind_of(key));
  const OpenedConfig opened = open_config(batch.before, key, resource, opening);
  SecretPointers sealed;
  for (const StoredSecret& secret : opened.secrets) sealed.add(secret.pointer);
  json::Validation validation =
      shape.schema.validate(opened.clear, max_config_issues + opened.secrets.size());
  sealed.veil(validation.issues, opening);
  std::vector<json::Issue> issues = std::move(validation.issues);
  if (issues.empty()) {
    for (const SecretPlace& place :
         find_secrets(opened.clear, validation.marks, SecretNames::count, max_config_secrets)) {
      if (!sealed.around(place.pointer).empty()) continue;
      issues.push_back(
          {place.pointer, "custom",
           "It would be a secret that is stored in clear. Set the resource again to seal it."});
    }
    sealed.veil(validation.marks, opening);
    std::ranges::move(dangling_references(batch.after, validation.marks),
                      std::back_inserter(issues));
  }
  issues.resize(std::min(issues.size(), max_config_issues));
  return issues;
}

void check_stored_resources_fit(const Batch& batch, const Shape& shape, PlannedChange& change) {
  std::size_t count = 0;
  json::Array misfits;
  batch.after.each(change.request.id, [&](std::string_view key, const Resource& resource) {
    if (resource.revision == 0) return;  // This batch sets it, under the new schema.
    const std::vector<json::Issue> issues = misfit_issues(batch, shape, key, resource);
    if (issues.empty()) return;
    ++count;
    if (misfits.size() == max_config_issues || !may_read(batch.after, batch.caller, key)) return;
    misfits.emplace_back(json::Object{{"key", key}, {"issues", issues_json(issues, "/config")}});
  });
  if (count == 0) return;
  change.refuse({Category::conflict,
                 "KIND_MISFITS",
                 "Stored resources would not fit the new schema.",
                 "Set or delete those in data.misfits in the same batch, or loosen the schema.",
                 {{"count", count}, {"misfits", std::move(misfits)}}});
}

// Follows only `properties` and `items`, which always apply, so it never objects wrongly.
bool forbids_path(const json::Value& root, std::string_view path) {
  const json::Value* schema = &root;
  for (const std::string& token : json::split_pointer(path).value_or(std::vector<std::string>())) {
    const auto has = [&](std::string_view keyword) {
      return json::member(*schema, keyword) != nullptr;
    };
    const json::Value* next = nullptr;
    if (token == "*") {
      if (json::text(*schema, "type") == "array" && !has("prefixItems"))
        next = json::member(*schema, "items");
    } else {
      if (has("properties")) next = json::member(schema->at("properties"), token);
      const bool closed =
          has("additionalProperties") && schema->at("additionalProperties") == false;
      if (next == nullptr) return closed && !has("patternProperties");
    }
    if (next == nullptr) break;
    schema = next;
  }
  return false;
}

void find_dead_paths(const json::Value& schema, const json::Value& when, const std::string& place,
                     std::vector<json::Issue>& issues) {
  if (forbids_path(schema, json::text(when, "path")) && issues.size() < max_config_issues) {
    issues.push_back({place + "/path", "invalid_value",
                      "The schema allows no such member, so this could never hold."});
  }
  if (const json::Value* negated = json::member(when, "not"))
    find_dead_paths(schema, *negated, place + "/not", issues);
  for (const std::string_view list : {"all", "any"}) {
    const json::Array& parts = json::items(when, list);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      find_dead_paths(schema, parts[i], fmt::format("{}/{}/{}", place, list, i), issues);
    }
  }
}

// Mistakes that would otherwise show only as configs that never fit, or effects that never fire.
Decision<> check_definition_can_apply(const json::Value& definition, const Shape& shape) {
  std::vector<json::Issue> issues;
  for (const json::Issue& issue : shape.schema.validate(json::Object(), 1).issues) {
    if (issue.path.empty() && issue.code == "invalid_type") {
      issues.push_back({"/schema/type", "invalid_value", "A config is always an object."});
    }
  }
  const json::Array& effects = json::items(definition, "effects");
  for (std::size_t i = 0; i < effects.size(); ++i) {
    find_dead_paths(definition.at("schema"), effects[i].at("when"),
                    fmt::format("/effects/{}/when", i), issues);
  }
  if (!issues.empty()) return std::unexpected(invalid_config(issues));
  return {};
}

// An empty object at each place that has `properties`, where a config could get their defaults.
json::Value nested_objects_of(const json::Value& schema) {
  json::Object objects;
  const json::Value* properties = json::member(schema, "properties");
  if (properties == nullptr) return objects;
  for (const auto& [name, inner] : properties->as_object()) {
    if (json::member(inner, "properties") != nullptr && json::member(inner, "default") == nullptr) {
      objects[name] = nested_objects_of(inner);
    }
  }
  return objects;
}

// A definition is stored in clear, its defaults with it.
Decision<> check_defaults_hold_no_secret(const json::Value& definition, const Shape& shape) {
  json::Value hollow = nested_objects_of(definition.at("schema"));
  json::Value defaults = hollow;
  if (const auto too_much = shape.schema.fill_defaults(defaults)) {
    return std::unexpected(
        invalid_config({{json::Issue{"/schema", too_much->code, too_much->message}}}));
  }
  auto places = find_secrets(defaults, shape.schema.validate(defaults, 1).marks, SecretNames::count,
                             max_config_issues);
  // A default within a secret object, such as a flag of `auth`, is taken for a setting.
  std::erase_if(places, [&](const SecretPlace& place) {
    return json::find(hollow, place.pointer) != nullptr;
  });
  if (places.empty()) return {};
  for (SecretPlace& place : places)
    place = {"/schema", fmt::format("the default of {}", place.pointer)};
  return std::unexpected(secret_refused(places, "/config"));
}

void check_kind_unused(const Batch& batch, const std::vector<NamedKind>& remaining,
                       PlannedChange& change) {
  const std::string& name = change.request.id;
  Dependents dependents;
  batch.after.each(name,
                   [&](std::string_view key, const Resource&) { dependents.add(batch, key); });
  for (const NamedKind& other : remaining) {
    const auto& shape = other.kind->common_shape;
    if (shape && std::ranges::binary_search(shape->schema.referenced_kinds(), name)) {
      dependents.add(batch, key_of(definition_kind, other.name));
    }
  }
  dependents.refuse_if_any(change);
}

// Whether some change of the kind may now get a lower risk than before.
bool lowers_risks(const json::Value& before, const json::Value& after) {
  const auto risk = [](const json::Value& holder, std::string_view name) {
    return named_or(json::text(holder, name), Risk::low);
  };
  const auto remains = [&](const json::Value& old) {
    return std::ranges::any_of(json::items(after, "effects"), [&](const json::Value& effect) {
      return risk(effect, "risk") >= risk(old, "risk") &&
             json::equal(effect.at("when"), old.at("when"));
    });
  };
  return risk(after, "baseRisk") < risk(before, "baseRisk") ||
         !std::ranges::all_of(json::items(before, "effects"), remains);
}

Decision<> check_definition(const Batch& batch, PlannedChange& change) {
  // Otherwise a batch could take the wait away, and then make the change.
  const auto cools_off = [](const json::Value& effect) {
    return json::text(effect, "effect") == cooldown_effect;
  };
  if (change.before() != nullptr &&
      std::ranges::any_of(json::items(*change.before(), "effects"), cools_off)) {
    change.raise(cooldown_effect, Risk::critical);
  }
  if (change.action == Action::remove) return {};
  if (is_reserved_kind(batch.before.catalog(), change.request.id)) {
    return std::unexpected(Refusal{Category::validation, "KIND_NAME_RESERVED",
                                   "This name is reserved for a built-in kind.",
                                   "Choose another name."});
  }
  if (change.before() != nullptr && lowers_risks(*change.before(), change.request.config)) {
    change.raise("weakens-protection", Risk::critical);
  }
  auto kind = Kind::compile(change.request.config, json::Lengths::code_points);
  if (kind) {
    SETTLED_TRY(check_definition_can_apply(change.request.config, kind->common_shape.value()));
    return check_defaults_hold_no_secret(change.request.config, kind->common_shape.value());
  }
  kind.error().resize(std::min(kind.error().size(), max_config_issues));
  return std::unexpected(invalid_config(kind.error()));
}

void check_definitions_in_use(const Batch& batch, std::span<PlannedChange* const> changes) {
  std::vector<NamedKind> remaining;
  for (PlannedChange* change : changes) {
    if (change->action == Action::remove) {
      if (remaining.empty()) remaining = list_kinds(batch.after);
      check_kind_unused(batch, remaining, *change);
      continue;
    }
    const auto kind = find_kind(batch.after, change->request.id);
    const Shape& shape = kind->common_shape.value();
    check_referenced_kinds(batch, shape, *change);
    const json::Value* before = change->before();
    if (before != nullptr &&
        !json::equal(before->at("schema"), change->request.config.at("schema"))) {
      check_stored_resources_fit(batch, shape, *change);
    }
  }
}

}  // namespace

std::span<const NamedCheck> definition_checks() {
  static constexpr NamedCheck check{
      .name = "definition", .each = check_definition, .all = check_definitions_in_use};
  return {&check, 1};
}

}  // namespace settled::rules
