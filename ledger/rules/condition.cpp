#include "ledger/rules/condition.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ledger/error.h"
#include "ledger/json/diff.h"
#include "ledger/json/pointer.h"
#include "ledger/json/write.h"
#include "ledger/rules/element_pairs.h"

namespace settled::rules {
namespace {

constexpr std::size_t max_condition_nodes = 200;

using ChangeTest = std::function<bool(ChangeSides)>;

bool sides_differ(ChangeSides sides) {
  if (sides.before == nullptr || sides.after == nullptr) return sides.before != sides.after;
  return !json::equal(*sides.before, *sides.after);
}

bool number_rose(ChangeSides sides) {
  const auto is_number = [](const json::Value* side) {
    return side != nullptr && side->is_number();
  };
  return is_number(sides.before) && is_number(sides.after) &&
         sides.before->to_number<double>() < sides.after->to_number<double>();
}

bool became_true(ChangeSides sides) {
  const auto is_true = [](const json::Value* side) {
    return side != nullptr && side->is_bool() && side->get_bool();
  };
  return is_true(sides.after) && !is_true(sides.before);
}

bool came_to_exist(ChangeSides sides) { return sides.before == nullptr && sides.after != nullptr; }

bool gained_element(const json::Array& before, const json::Array& after) {
  std::vector<std::string> known;
  known.reserve(before.size());
  for (const json::Value& element : before) known.push_back(json::canonical(element));
  std::ranges::sort(known);
  return std::ranges::any_of(after, [&](const json::Value& element) {
    return !std::ranges::binary_search(known, json::canonical(element));
  });
}

// A `before` that is absent, or not the same sort of container, counts as empty.
bool gained_item(ChangeSides sides) {
  if (sides.after == nullptr) return false;
  if (const json::Array* after = sides.after->if_array()) {
    if (sides.before == nullptr || !sides.before->is_array()) return !after->empty();
    return gained_element(sides.before->get_array(), *after);
  }
  const json::Object* after = sides.after->if_object();
  return after != nullptr && std::ranges::any_of(*after, [&](const auto& member) {
           return sides.before == nullptr || json::member(*sides.before, member.key()) == nullptr;
         });
}

struct NamedChange {
  std::string_view name;
  bool (*happened)(ChangeSides);
};

constexpr auto named_changes = std::to_array<NamedChange>({
    {"changed", sides_differ},
    {"increased", number_rose},
    {"decreased", [](ChangeSides sides) { return number_rose(sides.reversed()); }},
    {"enabled", became_true},
    {"disabled", [](ChangeSides sides) { return became_true(sides.reversed()); }},
    {"added", came_to_exist},
    {"removed", [](ChangeSides sides) { return came_to_exist(sides.reversed()); }},
    {"item-added", gained_item},
    {"item-removed", [](ChangeSides sides) { return gained_item(sides.reversed()); }},
});

bool any_child_token(const json::Value* parent,
                     const std::function<bool(std::string_view)>& accepts) {
  if (parent == nullptr) return false;
  if (const json::Object* object = parent->if_object()) {
    return std::ranges::any_of(*object, [&](const auto& member) { return accepts(member.key()); });
  }
  const std::size_t count = parent->is_array() ? parent->get_array().size() : 0;
  for (std::size_t index = 0; index < count; ++index) {
    if (accepts(fmt::format_int(index).c_str())) return true;
  }
  return false;
}

bool holds_at_any_match(std::span<const std::string> path, const ChangeTest& test,
                        ChangeSides sides) {
  if (path.empty()) return test(sides);
  const auto holds_below = [&](std::string_view token) {
    return holds_at_any_match(path.subspan(1), test,
                              {json::child(sides.before, token), json::child(sides.after, token)});
  };
  if (path.front() != "*") return holds_below(path.front());
  if (sides.before != nullptr && sides.after != nullptr && sides.before->is_array() &&
      sides.after->is_array()) {
    return std::ranges::any_of(
        pair_elements(sides.before->get_array(), sides.after->get_array()),
        [&](ChangeSides pair) { return holds_at_any_match(path.subspan(1), test, pair); });
  }
  // A child of both sides is visited once, or each `*` would double the work.
  const auto holds_below_removed = [&](std::string_view token) {
    return json::child(sides.after, token) == nullptr && holds_below(token);
  };
  return any_child_token(sides.after, std::cref(holds_below)) ||
         any_child_token(sides.before, std::cref(holds_below_removed));
}

using CompiledTest = std::expected<ChangeTest, json::Issue>;

std::unexpected<json::Issue> condition_issue(std::string place, std::string_view code,
                                             std::string message) {
  return std::unexpected(json::Issue{std::move(place), std::string(code), std::move(message)});
}

std::string condition_place(std::string place, std::string_view token) {
  json::append_token(place, token);
  return place;
}

CompiledTest compile_named_change(const json::Value& name, const std::string& place) {
  std::vector<std::string_view> names;
  for (const NamedChange& change : named_changes) {
    if (name.is_string() && name.get_string().subview() == change.name) return change.happened;
    names.push_back(change.name);
  }
  return condition_issue(place, "invalid_value",
                         fmt::format("`change` must be one of: {}", fmt::join(names, ", ")));
}

CompiledTest compile_place_test(std::string_view name, const json::Value& operand,
                                const std::string& place) {
  if (name == "change") return compile_named_change(operand, place);
  if (name == "exists") {
    if (!operand.is_bool()) {
      return condition_issue(place, "invalid_type", "`exists` must be true or false");
    }
    return [wanted = operand.get_bool()](ChangeSides sides) {
      return (sides.after != nullptr) == wanted;
    };
  }
  // A plain copy would share the memory of the request that `operand` came in.
  return [wanted = json::Value(operand, boost::json::storage_ptr()),
          looks_back = name == "was"](ChangeSides sides) {
    const json::Value* side = looks_back ? sides.before : sides.after;
    return side != nullptr && json::equal(*side, wanted);
  };
}

// Requires that `condition` has no members but `path` and tests.
CompiledTest compile_path_condition(const json::Object& condition, const std::string& place) {
  const json::Value* path = condition.if_contains("path");
  if (path == nullptr || !path->is_string()) {
    return condition_issue(place + "/path", "invalid_type",
                           R"(a test needs a `path`: a string such as "/limits/max")");
  }
  auto tokens = json::split_pointer(path->get_string());
  if (!tokens) {
    return condition_issue(place + "/path", "invalid_format",
                           R"(`path` must be a JSON pointer: "" for the whole config, or steps )"
                           R"(as in "/hosts/*/port", with ~ written as ~0 and / as ~1)");
  }
  if (condition.size() != 2) {
    return condition_issue(place, "invalid_union",
                           "`path` takes exactly one test: `change`, `equals`, `was` or `exists`; "
                           "combine several with `all` or `any`");
  }
  const auto& named =
      *std::ranges::find_if(condition, [](const auto& member) { return member.key() != "path"; });
  auto test = compile_place_test(named.key(), named.value(), condition_place(place, named.key()));
  SETTLED_TRY(test);
  return [steps = std::move(*tokens), at_match = std::move(*test)](ChangeSides sides) {
    return holds_at_any_match(steps, at_match, sides);
  };
}

class ConditionCompiler {
 public:
  CompiledTest compile(const json::Value& condition, const std::string& place) {
    if (++nodes_ > max_condition_nodes) {
      return condition_issue(
          place, "too_big",
          fmt::format("at most {} conditions are allowed, counting each `all`, `any` and `not`",
                      max_condition_nodes));
    }
    if (!condition.is_object()) return not_a_condition(place, "invalid_type", "not an object");
    const json::Object& members = condition.get_object();
    if (members.empty()) return not_a_condition(place, "invalid_union", "empty object");

    bool combines = false;
    for (const auto& member : members) {
      const std::string_view name = member.key();
      if (name == "all" || name == "any" || name == "not") {
        combines = true;
      } else if (std::ranges::count(path_members, name) == 0) {
        return not_a_condition(condition_place(place, name), "unrecognized_key", "unknown member");
      }
    }
    if (!combines) return compile_path_condition(members, place);
    if (members.size() > 1) {
      return not_a_condition(place, "invalid_union", "`all`, `any` and `not` must stand alone");
    }
    const auto& only = *members.begin();
    const std::string inner = condition_place(place, only.key());
    return only.key() == "not" ? compile_not(only.value(), inner)
                               : compile_list(only.key(), only.value(), inner);
  }

 private:
  static constexpr std::array<std::string_view, 5> path_members{"path", "change", "equals", "was",
                                                                "exists"};

  static CompiledTest not_a_condition(std::string place, std::string_view code,
                                      std::string_view cause) {
    return condition_issue(std::move(place), code,
                           fmt::format("{}: a condition is an object with one of `all`, `any` and "
                                       "`not`, or with `path` and one of `change`, `equals`, "
                                       "`was` and `exists`",
                                       cause));
  }

  CompiledTest compile_not(const json::Value& operand, const std::string& place) {
    auto test = compile(operand, place);
    SETTLED_TRY(test);
    return std::not_fn(std::move(*test));
  }

  CompiledTest compile_list(std::string_view name, const json::Value& list,
                            const std::string& place) {
    if (!list.is_array() || list.get_array().empty()) {
      return condition_issue(place, list.is_array() ? "too_small" : "invalid_type",
                             fmt::format("`{}` must be an array of one or more conditions", name));
    }
    std::vector<ChangeTest> tests;
    for (const json::Value& condition : list.get_array()) {
      auto test = compile(condition, condition_place(place, std::to_string(tests.size())));
      SETTLED_TRY(test);
      tests.push_back(std::move(*test));
    }
    return [parts = std::move(tests), needs_all = name == "all"](ChangeSides sides) {
      const auto holds = [sides](const ChangeTest& test) { return test(sides); };
      return needs_all ? std::ranges::all_of(parts, holds) : std::ranges::any_of(parts, holds);
    };
  }

  std::size_t nodes_ = 0;
};

}  // namespace

struct Condition::Node {
  ChangeTest test;
};

std::expected<Condition, json::Issue> Condition::compile(const json::Value& when) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of std::function.
  auto test = ConditionCompiler().compile(when, "");
  SETTLED_TRY(test);
  return Condition(std::make_shared<const Node>(Node{std::move(*test)}));
}

bool Condition::holds(const json::Value* before, const json::Value* after) const {
  return root_->test({before, after});
}

}  // namespace settled::rules
