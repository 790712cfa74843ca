// Reads a schema's keywords into nodes. The table in KeywordReader::keywords() is the whole list of
// what a schema may say.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <utility>

#include "ledger/json/pointer.h"
#include "ledger/json/schema_graph.h"
#include "ledger/json/schema_wording.h"
#include "ledger/json/write.h"

namespace settled::json::schema {
namespace {

constexpr std::size_t max_subschemas = 10'000;
constexpr std::size_t max_patterns = 256;
constexpr std::string_view dialect = "https://json-schema.org/draft/2020-12/schema";

std::optional<std::string> percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    auto byte = static_cast<unsigned char>(text[offset]);
    if (byte == '%') {
      const std::string_view digits = text.substr(offset + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
        return std::nullopt;
      }
      offset += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

const Value* child_at(const Value& parent, std::string_view token) {
  if (!parent.is_array()) return member(parent, token);
  std::size_t index = 0;
  std::from_chars(token.begin(), token.end(), index);
  return std::to_string(index) == token ? parent.get_array().if_contains(index) : nullptr;
}

// What a reference such as "#/$defs/name" points to, or nullptr.
const Value* local_target(const Value& root, std::string_view reference) {
  if (!reference.starts_with('#')) return nullptr;
  const auto pointer = percent_decoded(reference.substr(1));
  const auto tokens = pointer ? split_pointer(*pointer) : std::nullopt;
  if (!tokens) return nullptr;
  const Value* target = &root;
  for (const std::string& token : *tokens) {
    if (target != nullptr) target = child_at(*target, token);
  }
  return target;
}

Choices choices_of(std::span<const Value> values) {
  Choices choices;
  for (const Value& value : values) {
    choices.listed.push_back(&value);
    if (value.is_string()) {
      choices.strings.push_back(value.get_string());
    } else {
      choices.others.push_back(canonical(value));
    }
  }
  std::ranges::sort(choices.strings);
  std::ranges::sort(choices.others);
  return choices;
}

class KeywordReader {
 public:
  explicit KeywordReader(Graph& graph) : graph_(graph) {}

  std::vector<Issue> read() && {
    subschema(graph_.source, nullptr);
    if (graph_.nodes.size() > max_subschemas) {
      return {{"", "too_big", fmt::format("Expected at most {} subschemas", max_subschemas)}};
    }
    for (const Use& reference : references_) resolve(reference);
    return std::move(issues_);
  }

 private:
  // One keyword as it stands in one subschema.
  struct Use {
    Node& node;
    const Value& value;
    const Place* place;
  };

  struct Keyword {
    std::string_view name;
    void (KeywordReader::*read)(const Use&);
  };

  static std::span<const Keyword> keywords();

  void refuse(const Place* place, std::string_view code, std::string message) {
    if (issues_.size() == max_schema_issues) return;
    issues_.push_back({pointer_to(place), std::string(code), std::move(message)});
  }

  bool expect(bool holds, const Place* place, std::string_view what) {
    if (!holds) refuse(place, "invalid_type", fmt::format("Expected {}", what));
    return holds;
  }

  const Place* keep(const Place& place) { return &graph_.places.emplace_back(place); }

  const Node* subschema(const Value& value, const Place* place) {
    if (graph_.nodes.size() > max_subschemas) return nullptr;
    Node& node = graph_.nodes.emplace_back();
    node.source = &value;
    node.place = place;
    node_at_.emplace(&value, &node);
    if (value.is_bool()) {
      node.types = value.get_bool() ? any_type : 0;
    } else if (expect(value.is_object(), place, "a schema: an object, true or false")) {
      for (const auto& entry : value.get_object()) {
        read_keyword({node, entry.value(), keep({place, entry.key()})});
      }
      if (!node.referenced_kind.empty() && (node.types & bit(Type::string)) == 0) {
        refuse(keep({place, "x-ref"}), "invalid_value",
               R"("x-ref" marks strings, which "type" rules out; in an array, put it in "items")");
      }
    }
    return &node;
  }

  void read_keyword(const Use& use) {
    const auto keyword = std::ranges::find(keywords(), use.place->name, &Keyword::name);
    if (keyword != keywords().end()) {
      (this->*keyword->read)(use);
    } else if (issues_.size() < max_schema_issues) {
      std::vector<std::string_view> known;
      for (const Keyword& each : keywords()) known.push_back(each.name);
      refuse(use.place, "unrecognized_key", refusal_of_keyword(use.place->name, known));
    }
  }

  std::vector<NamedNode> named_subschemas(const Use& use) {
    std::vector<NamedNode> named;
    if (!expect(use.value.is_object(), use.place, "an object of schemas")) return named;
    for (const auto& entry : use.value.get_object()) {
      named.push_back({entry.key(), subschema(entry.value(), keep({use.place, entry.key()}))});
    }
    return named;
  }

  std::vector<std::string_view> member_names(const Value& value, const Place* place) {
    std::vector<std::string_view> names;
    const bool are_names =
        value.is_array() && std::ranges::all_of(value.get_array(), &Value::is_string);
    if (!expect(are_names, place, "an array of member names")) return names;
    for (const Value& name : value.get_array()) names.push_back(name.get_string());
    std::vector<std::string_view> sorted = names;
    std::ranges::sort(sorted);
    if (std::ranges::adjacent_find(sorted) != sorted.end()) {
      refuse(place, "invalid_value", "Expected each name once");
    }
    return names;
  }

  const Pattern* pattern(std::string_view source, const Place* place) {
    if (const auto known = graph_.patterns.find(source); known != graph_.patterns.end()) {
      return &known->second;
    }
    if (++patterns_tried_ > max_patterns) {
      refuse(place, "too_big", fmt::format("Expected at most {} different patterns", max_patterns));
      return nullptr;
    }
    auto compiled = Pattern::compile(source);
    if (compiled) return &graph_.patterns.emplace(source, std::move(*compiled)).first->second;
    refuse(place, "invalid_format",
           fmt::format("Expected a pattern in RE2's syntax, which has no lookaround and no "
                       "backreferences: {}",
                       compiled.error()));
    return nullptr;
  }

  void resolve(const Use& reference) {
    const auto target = node_at_.find(local_target(graph_.source, reference.value.get_string()));
    if (target == node_at_.end()) {
      refuse(reference.place, "invalid_value",
             R"(Expected "$ref" to point to a subschema of this schema, as in "#/$defs/name")");
      return;
    }
    reference.node.all_of.push_back(target->second);
  }

  template <const Node* Node::* field>
  void read_schema(const Use& use) {
    use.node.*field = subschema(use.value, use.place);
  }

  template <std::vector<const Node*> Node::* field>
  void read_schemas(const Use& use) {
    const Array* list = use.value.if_array();
    if (!expect(list != nullptr && !list->empty(), use.place, "an array of one or more schemas")) {
      return;
    }
    for (std::size_t index = 0; index < list->size(); ++index) {
      (use.node.*field).push_back(subschema((*list)[index], keep({use.place, {}, index})));
    }
  }

  template <std::optional<double> Node::* field>
  void read_number(const Use& use) {
    if (expect(use.value.is_number(), use.place, "a number")) {
      use.node.*field = use.value.to_number<double>();
    }
  }

  template <Range Node::* range, std::size_t Range::* bound>
  void read_count(const Use& use) {
    boost::json::error_code error;
    const auto count = use.value.to_number<std::size_t>(error);
    if (expect(!error, use.place, "an integer of at least 0")) use.node.*range.*bound = count;
  }

  template <auto field>
  void read_flag(const Use& use) {
    if (expect(use.value.is_bool(), use.place, "a boolean")) use.node.*field = use.value.get_bool();
  }

  void read_type(const Use& use) {
    const Array* list = use.value.if_array();
    const auto names = list != nullptr ? std::span<const Value>(*list) : std::span(&use.value, 1);
    unsigned types = 0;
    for (const Value& name : names) {
      const std::string_view spelt = name.is_string() ? name.get_string().subview() : "";
      const auto* known = std::ranges::find(type_names, spelt);
      if (known == type_names.end()) {
        types = 0;
        break;
      }
      types |= bit(static_cast<Type>(known - type_names.begin()));
    }
    if (types != 0) {
      use.node.types = types;
      return;
    }
    refuse(use.place, "invalid_value",
           fmt::format("Expected one of {}, or an array of them", fmt::join(type_names, ", ")));
  }

  void read_enum(const Use& use) {
    if (expect(use.value.is_array(), use.place, "an array")) {
      use.node.choices.push_back(choices_of(use.value.get_array()));
    }
  }

  void read_const(const Use& use) { use.node.choices.push_back(choices_of({&use.value, 1})); }

  void read_multiple_of(const Use& use) {
    read_number<&Node::multiple_of>(use);
    if (use.node.multiple_of.value_or(1) <= 0) {
      refuse(use.place, "too_small", "Expected a number greater than 0");
    }
  }

  void read_pattern(const Use& use) {
    if (expect(use.value.is_string(), use.place, "a string")) {
      use.node.pattern = pattern(use.value.get_string(), use.place);
    }
  }

  void read_format(const Use& use) {
    for (const Format& format : formats()) {
      if (use.value.is_string() && use.value.get_string() == format.name) use.node.format = &format;
    }
    if (use.node.format == nullptr) {
      refuse(use.place, "invalid_value", "Expected one of " + format_names());
    }
  }

  void read_properties(const Use& use) {
    use.node.properties = named_subschemas(use);
    for (const auto& [name, node] : use.node.properties) use.node.property_by_name[name] = node;
  }

  void read_pattern_properties(const Use& use) {
    for (const auto& [source, node] : named_subschemas(use)) {
      use.node.pattern_properties.push_back({pattern(source, keep({use.place, source})), node});
    }
  }

  void read_required(const Use& use) { use.node.required = member_names(use.value, use.place); }

  void read_dependent_required(const Use& use) {
    if (!expect(use.value.is_object(), use.place, "an object of arrays of member names")) return;
    for (const auto& entry : use.value.get_object()) {
      use.node.dependent_required.push_back(
          {entry.key(), member_names(entry.value(), keep({use.place, entry.key()}))});
    }
  }

  void read_dependent_schemas(const Use& use) {
    use.node.dependent_schemas = named_subschemas(use);
  }

  void read_definitions(const Use& use) { named_subschemas(use); }

  void read_reference(const Use& use) {
    if (expect(use.value.is_string(), use.place, "a string")) references_.push_back(use);
  }

  void read_dialect(const Use& use) {
    std::string_view uri = use.value.is_string() ? use.value.get_string().subview() : "";
    if (uri.ends_with('#')) uri.remove_suffix(1);
    if (uri == dialect) return;
    refuse(use.place, "invalid_value", fmt::format(R"(Expected "{}", or no "$schema")", dialect));
  }

  // At the root it only names the schema. Further in, it would change what "#" refers to.
  void read_id(const Use& use) {
    if (use.node.place == nullptr) {
      read_text_annotation(use);
    } else {
      refuse(use.place, "unrecognized_key", "The keyword \"$id\" is supported only at the root");
    }
  }

  void read_default(const Use& use) { use.node.default_value = &use.value; }

  void read_referenced_kind(const Use& use) {
    if (expect(use.value.is_string() && !use.value.get_string().empty(), use.place,
               "a kind's name")) {
      use.node.referenced_kind = use.value.get_string();
    }
  }

  void read_rule(const Use& use) {
    if (expect(use.value.is_string() && !use.value.get_string().empty(), use.place, "a sentence")) {
      use.node.rule = use.value.get_string();
    }
  }

  void read_text_annotation(const Use& use) {
    expect(use.value.is_string(), use.place, "a string");
  }
  void read_flag_annotation(const Use& use) { expect(use.value.is_bool(), use.place, "a boolean"); }
  void read_examples(const Use& use) { expect(use.value.is_array(), use.place, "an array"); }

  Graph& graph_;
  std::unordered_map<const Value*, const Node*> node_at_;
  std::vector<Use> references_;
  std::size_t patterns_tried_ = 0;
  std::vector<Issue> issues_;
};

std::span<const KeywordReader::Keyword> KeywordReader::keywords() {
  using R = KeywordReader;
  static constexpr auto table = std::to_array<Keyword>({
      {"type", &R::read_type},
      {"enum", &R::read_enum},
      {"const", &R::read_const},

      {"minimum", &R::read_number<&Node::minimum>},
      {"maximum", &R::read_number<&Node::maximum>},
      {"exclusiveMinimum", &R::read_number<&Node::exclusive_minimum>},
      {"exclusiveMaximum", &R::read_number<&Node::exclusive_maximum>},
      {"multipleOf", &R::read_multiple_of},

      {"minLength", &R::read_count<&Node::length, &Range::min>},
      {"maxLength", &R::read_count<&Node::length, &Range::max>},
      {"pattern", &R::read_pattern},

      {"items", &R::read_schema<&Node::items>},
      {"prefixItems", &R::read_schemas<&Node::prefix_items>},
      {"minItems", &R::read_count<&Node::item_count, &Range::min>},
      {"maxItems", &R::read_count<&Node::item_count, &Range::max>},
      {"uniqueItems", &R::read_flag<&Node::unique_items>},
      {"contains", &R::read_schema<&Node::contains>},
      {"minContains", &R::read_count<&Node::contains_count, &Range::min>},
      {"maxContains", &R::read_count<&Node::contains_count, &Range::max>},

      {"properties", &R::read_properties},
      {"patternProperties", &R::read_pattern_properties},
      {"additionalProperties", &R::read_schema<&Node::additional_properties>},
      {"propertyNames", &R::read_schema<&Node::property_names>},
      {"required", &R::read_required},
      {"dependentRequired", &R::read_dependent_required},
      {"dependentSchemas", &R::read_dependent_schemas},
      {"minProperties", &R::read_count<&Node::member_count, &Range::min>},
      {"maxProperties", &R::read_count<&Node::member_count, &Range::max>},

      {"allOf", &R::read_schemas<&Node::all_of>},
      {"anyOf", &R::read_schemas<&Node::any_of>},
      {"oneOf", &R::read_schemas<&Node::one_of>},
      {"not", &R::read_schema<&Node::negated>},
      {"if", &R::read_schema<&Node::condition>},
      {"then", &R::read_schema<&Node::then>},
      {"else", &R::read_schema<&Node::otherwise>},
      {"$defs", &R::read_definitions},
      {"$ref", &R::read_reference},

      {"$schema", &R::read_dialect},
      {"$id", &R::read_id},
      {"$comment", &R::read_text_annotation},
      {"title", &R::read_text_annotation},
      {"description", &R::read_text_annotation},
      {"default", &R::read_default},
      {"examples", &R::read_examples},
      {"deprecated", &R::read_flag_annotation},
      {"readOnly", &R::read_flag_annotation},
      {"writeOnly", &R::read_flag_annotation},

      {"x-format", &R::read_format},
      {"x-ref", &R::read_referenced_kind},
      {"x-rule", &R::read_rule},
      {"x-secret", &R::read_flag<&Node::secret>},
      {"x-trim", &R::read_flag<&Node::trim>},
  });
  return table;
}

}  // namespace

std::vector<Issue> read_keywords(Graph& graph) { return KeywordReader(graph).read(); }

}  // namespace settled::json::schema
