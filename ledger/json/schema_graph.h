#pragma once

// The compiled form of a schema, shared by the schema_*.cpp files and by nobody else.

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ledger/json/schema.h"
#include "ledger/json/schema_format.h"
#include "ledger/json/schema_pattern.h"
#include "ledger/json/value.h"

namespace settled::json::schema {

// A position in a document as a chain up to the root, which is nullptr. It costs nothing until
// somebody needs the pointer.
struct Place {
  const Place* parent = nullptr;
  std::string_view name;
  std::optional<std::size_t> index;  // Of an array's item, which has no name.
};

std::string pointer_to(const Place* place);

// What one compile, validate or fill may still spend. A step is about one subschema applied to one
// value. It is counted, not timed, so that the same input always gets the same answer.
class Budget {
 public:
  static constexpr std::size_t max_steps = 10'000'000;

  // False once the budget is used up, and from then on.
  bool spend(std::size_t steps) {
    spent_ += steps;
    return !exhausted();
  }
  bool exhausted() const { return spent_ > max_steps; }

 private:
  std::size_t spent_ = 0;
};

enum class Type : std::uint8_t { null, boolean, integer, number, string, array, object };
inline constexpr std::array<std::string_view, 7> type_names{
    "null", "boolean", "integer", "number", "string", "array", "object"};
constexpr unsigned bit(Type type) { return 1U << static_cast<unsigned>(type); }
inline constexpr unsigned any_type = (1U << type_names.size()) - 1;

// Inclusive bounds on a count.
struct Range {
  static constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();
  std::size_t min = 0;
  std::size_t max = unbounded;
};

// The values of an `enum` or a `const`.
struct Choices {
  std::vector<const Value*> listed;       // In the schema's order.
  std::vector<std::string_view> strings;  // Sorted.
  std::vector<std::string> others;        // In canonical form, sorted.
};

struct Node;

struct NamedNode {
  std::string_view name;
  const Node* node;
};

struct PatternNode {
  const Pattern* pattern;
  const Node* node;
};

struct Dependency {
  std::string_view name;
  std::vector<std::string_view> required;
};

// One subschema. The default is the schema `true`.
struct Node {
  const Value* source = nullptr;
  const Place* place = nullptr;  // Of `source` in the schema.

  unsigned types = any_type;  // None for the schema `false`.
  std::vector<Choices> choices;

  std::optional<double> minimum, maximum, exclusive_minimum, exclusive_maximum, multiple_of;

  Range length;
  const Pattern* pattern = nullptr;
  const Format* format = nullptr;

  Range item_count;
  std::vector<const Node*> prefix_items;
  const Node* items = nullptr;
  const Node* contains = nullptr;
  Range contains_count{.min = 1};
  bool unique_items = false;

  Range member_count;
  std::vector<NamedNode> properties;  // In the schema's order.
  std::unordered_map<std::string_view, const Node*> property_by_name;
  std::vector<PatternNode> pattern_properties;
  const Node* additional_properties = nullptr;
  const Node* property_names = nullptr;
  std::vector<std::string_view> required;
  std::vector<Dependency> dependent_required;
  std::vector<NamedNode> dependent_schemas;

  std::vector<const Node*> all_of;  // With the target of `$ref`, which means the same.
  std::vector<const Node*> any_of;
  std::vector<const Node*> one_of;
  const Node* negated = nullptr;
  const Node* condition = nullptr;
  const Node* then = nullptr;
  const Node* otherwise = nullptr;

  const Value* default_value = nullptr;
  std::string_view referenced_kind;
  std::optional<bool> secret;
  bool trim = false;
  std::string_view rule;  // If not empty, the message of every issue from this subschema.

  // Set by link_graph().
  const Node* default_source = nullptr;  // This node or one of `all_of`, if any has a default.
  std::size_t default_bytes = 0;         // Of `default_value` as JSON.
  bool reaches_fills = false;            // A property with a default, or a string to trim.
  bool reaches_marks = false;

  bool is_false() const { return types == 0; }
  const Node* item(std::size_t index) const {
    return index < prefix_items.size() ? prefix_items[index] : items;
  }
};

// Owns all that the nodes point to, so it stays where it was made.
struct Graph {
  Value source;
  Lengths lengths = Lengths::code_points;
  std::deque<Node> nodes;  // The first is the root.
  std::deque<Place> places;
  std::map<std::string_view, Pattern> patterns;
  std::vector<std::string> referenced_kinds;
};

inline constexpr std::size_t max_schema_issues = 50;

// The two halves of compiling: `graph.source` into nodes, then all that needs the whole graph.
// link_graph() requires that read_keywords() found no issue.
std::vector<Issue> read_keywords(Graph& graph);
std::vector<Issue> link_graph(Graph& graph);

// Schema's methods of the same names, for any subschema.
std::optional<Issue> fill_defaults(const Node& node, Value& value, Budget& budget);
Validation validate(const Node& node, const Value& value, Lengths lengths, std::size_t max_issues,
                    Budget& budget);

// Calls `visit` with each subschema that `node` has for its member `name`.
template <typename Visit>
void for_member_schemas(const Node& node, std::string_view name, Budget& budget, Visit visit) {
  if (!budget.spend(1 + name.size() / 64)) return;
  const auto declared = node.property_by_name.find(name);
  bool known = declared != node.property_by_name.end();
  if (known) visit(*declared->second);
  for (const auto& [pattern, matching] : node.pattern_properties) {
    if (!budget.spend(pattern->steps_for(name))) return;
    if (!pattern->found_in(name)) continue;
    known = true;
    visit(*matching);
  }
  if (!known && node.additional_properties != nullptr) visit(*node.additional_properties);
}

}  // namespace settled::json::schema
