// What can be known or refused only once every `$ref` is resolved.

#include <algorithm>
#include <set>
#include <utility>

#include "ledger/json/schema_graph.h"
#include "ledger/json/schema_wording.h"
#include "ledger/json/write.h"

namespace settled::json::schema {
namespace {

// The subschemas that apply to the same value as `node`.
std::vector<const Node*> applied_in_place(const Node& node) {
  std::vector<const Node*> applied{node.negated, node.condition, node.then, node.otherwise};
  for (const auto* list : {&node.all_of, &node.any_of, &node.one_of}) {
    applied.insert(applied.end(), list->begin(), list->end());
  }
  for (const NamedNode& dependent : node.dependent_schemas) applied.push_back(dependent.node);
  std::erase(applied, nullptr);
  return applied;
}

// The subschemas that apply to a value or to its parts.
std::vector<const Node*> applied_anywhere(const Node& node) {
  std::vector<const Node*> applied = applied_in_place(node);
  applied.insert(applied.end(),
                 {node.items, node.contains, node.additional_properties, node.property_names});
  applied.insert(applied.end(), node.prefix_items.begin(), node.prefix_items.end());
  for (const NamedNode& property : node.properties) applied.push_back(property.node);
  for (const PatternNode& property : node.pattern_properties) applied.push_back(property.node);
  std::erase(applied, nullptr);
  return applied;
}

// Finds subschemas that apply to one value in a chain that is endless, or too long for the stack.
class ChainCheck {
 public:
  static constexpr std::size_t max_chain = 64;

  std::optional<Issue> issue_from(const Node& start) {
    length_from(start, 1);
    return issue_;
  }

 private:
  static constexpr std::size_t being_followed = 0;

  std::size_t length_from(const Node& node, std::size_t position) {
    const auto [known, is_new] = lengths_.try_emplace(&node, being_followed);
    std::size_t& length = known->second;
    if (!is_new && length == being_followed) {
      issue_ = {pointer_to(node.place), "custom",
                "\"$ref\" leads back to this subschema without passing into a member or an item, "
                "so checking would never end"};
    } else if (position + std::max<std::size_t>(length, 1) - 1 > max_chain) {
      issue_ = {pointer_to(node.place), "too_big",
                "Expected " + describe_count("at most", max_chain, "subschema") +
                    R"( in a chain of "$ref", "allOf" and the like on one value)"};
    } else if (is_new) {
      std::size_t longest = 0;
      for (const Node* next : applied_in_place(node)) {
        if (!issue_) longest = std::max(longest, length_from(*next, position + 1));
      }
      length = longest + 1;
    }
    return length;
  }

  std::unordered_map<const Node*, std::size_t> lengths_;
  std::optional<Issue> issue_;
};

// Spreads `flag` from the nodes that have it to every node that applies one of them.
void spread_to_users(Graph& graph, bool Node::* flag) {
  std::unordered_map<const Node*, std::vector<Node*>> users;
  std::vector<const Node*> waiting;
  for (Node& node : graph.nodes) {
    for (const Node* used : applied_anywhere(node)) users[used].push_back(&node);
    if (node.*flag) waiting.push_back(&node);
  }
  while (!waiting.empty()) {
    const Node* used = waiting.back();
    waiting.pop_back();
    for (Node* user : users[used]) {
      if (!std::exchange(user->*flag, true)) waiting.push_back(user);
    }
  }
}

using DefaultSources = std::unordered_map<const Node*, const Node*>;

const Node* find_default_source(const Node& node, DefaultSources& found) {
  if (node.default_value != nullptr) return &node;
  if (const auto known = found.find(&node); known != found.end()) return known->second;
  const Node* source = nullptr;
  for (const Node* part : node.all_of) {
    if (source == nullptr) source = find_default_source(*part, found);
  }
  return found[&node] = source;
}

void summarise_nodes(Graph& graph) {
  DefaultSources sources;
  std::set<std::string_view> kinds;
  for (Node& node : graph.nodes) {
    node.default_source = find_default_source(node, sources);
    node.reaches_fills =
        node.trim || std::ranges::any_of(node.properties, [&](const NamedNode& property) {
          return find_default_source(*property.node, sources) != nullptr;
        });
    if (node.default_value != nullptr) node.default_bytes = compact(*node.default_value).size();
    node.reaches_marks = node.secret.has_value() || !node.referenced_kind.empty();
    if (!node.referenced_kind.empty()) kinds.insert(node.referenced_kind);
  }
  spread_to_users(graph, &Node::reaches_fills);
  spread_to_users(graph, &Node::reaches_marks);
  graph.referenced_kinds = {kinds.begin(), kinds.end()};
}

// A default that `node` inherits must fit the keywords beside its `$ref` as well.
std::optional<Issue> default_issue(const Node& node, Lengths lengths, Budget& budget) {
  budget.spend(node.default_source->default_bytes);
  Value value = *node.default_source->default_value;
  std::optional<Issue> issue = fill_defaults(node, value, budget);
  if (!issue) {
    Validation validation = validate(node, value, lengths, 1, budget);
    if (validation.issues.empty()) return std::nullopt;
    issue = std::move(validation.issues.front());
  }
  if (node.default_source == &node) {
    return Issue{pointer_to(node.place) + "/default", "invalid_value",
                 "The default does not fit its own schema. " + retold(*issue)};
  }
  return Issue{pointer_to(node.place), "invalid_value",
               R"(The default from "$ref" or "allOf" does not fit here. )" + retold(*issue)};
}

}  // namespace

std::vector<Issue> link_graph(Graph& graph) {
  ChainCheck chains;
  for (const Node& node : graph.nodes) {
    if (auto issue = chains.issue_from(node)) return {std::move(*issue)};
  }
  summarise_nodes(graph);

  std::vector<Issue> issues;
  Budget budget;
  for (const Node& node : graph.nodes) {
    if (issues.size() == max_schema_issues) break;
    if (node.property_names != nullptr && node.property_names->reaches_marks) {
      issues.push_back({pointer_to(node.property_names->place), "custom",
                        R"("x-ref" and "x-secret" mark values, not the names of members)"});
    } else if (node.default_source != nullptr) {
      if (auto issue = default_issue(node, graph.lengths, budget)) {
        issues.push_back(std::move(*issue));
      }
      if (budget.exhausted()) break;
    }
  }
  return issues;
}

}  // namespace settled::json::schema
