#include "ledger/rules/kind.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <ranges>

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
               .check = find_named_check(json::text(definition, "check"))};
}

// Such an id is safe as it stands in a URL path, a file name and a terminal.
bool is_path_id(std::string_view id) {
  if (id.front() == ' ' || id.back() == ' ') return false;
  for (const auto segment : std::views::split(id, '/')) {
    const std::string_view name(segment.begin(), segment.end());
    if (name.empty() || name == "." || name == "..") return false;
  }
  if (std::ranges::all_of(id, [](char c) { return c >= ' ' && c <= '~'; })) return true;
  static const RE2 invisible(R"([\p{Cc}\p{Cf}\p{Zl}\p{Zp}])");
  return !RE2::PartialMatch(id, invisible);
}

// What an id of this form must be, if `id` is not that.
std::optional<std::string_view> id_fault(IdForm form, std::string_view id) {
  static const RE2 kind_name("[a-z][a-z0-9_-]{0,63}");
  static const RE2 opaque("[A-Za-z0-9_-]{1,64}");
  if (form == IdForm::name && !RE2::FullMatch(id, kind_name)) {
    return "A kind's name is a lowercase letter, then up to 63 lowercase letters, digits, - or _.";
  }
  if (form == IdForm::opaque && !RE2::FullMatch(id, opaque)) {
    return "Use 1 to 64 letters, digits, - or _. An id stays in the history for ever, so prefer "
           "one that names no person, such as m-042.";
  }
  if (form == IdForm::path && !is_path_id(id)) {
    return "An id has no control or invisible characters, no space at either end, and no empty, "
           "`.` or `..` part between slashes.";
  }
  return std::nullopt;
}

}  // namespace

std::expected<Kind, Issues> Kind::compile(json::Value definition, json::Lengths lengths) {
  const json::Value* order = json::member(definition, "order");
  Kind kind{.order = order != nullptr ? order->to_number<int>() : user_kind_order,
            .ids = named_or(json::text(definition, "ids"), IdForm::path),
            .base_risk = named_or(json::text(definition, "baseRisk"), Risk::low),
            .read = named_or(json::text(definition, "read"), Role::member),
            .write = named_or(json::text(definition, "write"), Role::developer),
            .people_only = json::flag(definition, "peopleOnly"),
            .secret_names =
                json::flag(definition, "holdsSchemas") ? SecretNames::ignore : SecretNames::count};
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
  const auto invalid = [](std::string_view hint) {
    return std::unexpected(Refusal{Category::validation, "SETTINGS_ID_INVALID",
                                   "The id does not fit this kind.", std::string(hint)});
  };
  if (ids == IdForm::none && !id.empty())
    return invalid("There is only one of it: leave out `id`.");
  if (ids != IdForm::none && id.empty()) {
    return std::unexpected(Refusal{Category::validation, "SETTINGS_ID_REQUIRED",
                                   "Resources of this kind have an id.", "Add `id`."});
  }
  if (const auto fault = id_fault(ids, id)) return invalid(*fault);
  if (common_shape) return &*common_shape;

  if (const auto policy = policies.find(id); policy != policies.end()) return &policy->second;
  return std::unexpected(
      Refusal{Category::validation, "UNKNOWN_POLICY_TYPE", "There is no such policy.",
              fmt::format("The policies are {}.", fmt::join(std::views::keys(policies), ", "))});
}

Role Kind::read_role_of(std::string_view id) const {
  if (common_shape) return common_shape->read;
  const auto policy = policies.find(id);
  return policy == policies.end() ? Role::admin : policy->second.read;
}

Refusal Kind::role_refused(std::string_view verb, Role needed) const {
  const std::string_view code = json::text(definition, "roleRefusal");
  return {Category::permission, std::string(code.empty() ? "FORBIDDEN" : code),
          fmt::format("Your role may not {} this.", verb),
          fmt::format("It takes the role {} or above. Ask someone who has it.", name_of(needed))};
}

Decision<> Kind::check_read(const Caller& caller, std::string_view key, const Shape& shape) const {
  if (!caller.reaches(key)) return std::unexpected(out_of_reach(caller));
  if (!caller.reads_as(shape.read)) return std::unexpected(role_refused("read", shape.read));
  return {};
}

Decision<> Kind::check_write(const Caller& caller) const {
  if (people_only && caller.credential_class != CredentialClass::person) {
    return std::unexpected(
        Refusal{Category::permission, "SETTINGS_TALE_ONLY", "Only a person may change this kind.",
                "Ask a person to apply it with their own key, by `settled apply` or over REST."});
  }
  if (!caller.writes_as(write)) return std::unexpected(role_refused("change", write));
  return {};
}

Refusal out_of_reach(const Caller& caller) {
  return {Category::permission,
          "FORBIDDEN",
          "This credential is limited to other keys.",
          "It reaches only the keys that start with one of data.prefixes.",
          {{"prefixes", json::Array(caller.prefixes.begin(), caller.prefixes.end())}}};
}

}  // namespace settled::rules
