#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "api/files/formats.h"
#include "api/files/yaml_events.h"
#include "api/files/yaml_scalars.h"
#include "ledger/json/parse.h"
#include "ledger/json/pointer.h"

namespace settled::files {
namespace {

constexpr std::string_view standard_tag = "tag:yaml.org,2002:";

// An alias is the node that it names, so nodes form a graph without cycles.
struct YamlNode {
  const YamlEvent* event = nullptr;
  std::vector<std::pair<std::string_view, const YamlNode*>> children;  // Merged ones included.
  std::size_t weight = 0;  // About its bytes as JSON, aliases written out.

  bool is(YamlEvent::Type type) const { return event->type == type; }
};

std::unexpected<Error> unknown_tag(const YamlEvent& event) {
  return fail_at(event.line,
                 "JSON has no place for this tag; quote the value if it starts with \"!\", or "
                 "write it without the tag");
}

class YamlComposer {
 public:
  explicit YamlComposer(const std::vector<YamlEvent>& events) : events_(events) {}

  // The one document that is not empty, or nullptr.
  Result<const YamlNode*> only_document() {
    const YamlNode* found = nullptr;
    while (next_ < events_.size()) {
      const YamlEvent& first = events_[next_];
      const auto root = compose();
      SETTLED_TRY(root);
      if (first.plain && first.text.empty() && first.tag.empty()) continue;
      if (found != nullptr) {
        return fail_at(first.line, "A second YAML document begins; give each one its own file");
      }
      found = *root;
    }
    return found;
  }

 private:
  Result<const YamlNode*> compose() {
    const YamlEvent& event = events_[next_++];
    if (event.type == YamlEvent::Type::alias) return follow_alias(event);
    YamlNode& node =
        nodes_.emplace_back(YamlNode{.event = &event, .weight = event.text.size() + 2});
    if (!event.anchor.empty()) anchors_[event.anchor] = nullptr;
    if (event.type != YamlEvent::Type::scalar) {
      const bool is_mapping = event.type == YamlEvent::Type::mapping;
      if (!event.tag.empty() && event.tag != "!" &&
          event.tag != fmt::format("{}{}", standard_tag, is_mapping ? "map" : "seq")) {
        return unknown_tag(event);
      }
      SETTLED_TRY(is_mapping ? compose_members(node) : compose_elements(node));
      ++next_;
    }
    // An anchor of the same name inside this node is the later one, and stays.
    if (!event.anchor.empty() && anchors_[event.anchor] == nullptr) anchors_[event.anchor] = &node;
    return &node;
  }

  Result<const YamlNode*> follow_alias(const YamlEvent& event) {
    constexpr std::size_t most_repeated_bytes = 4 << 20;
    const auto found = anchors_.find(event.anchor);
    if (found == anchors_.end()) {
      return fail_at(event.line,
                     "An alias names no anchor above it; quote a value that starts with \"*\"");
    }
    if (found->second == nullptr) return fail_at(event.line, "An alias is inside its own anchor");
    repeated_bytes_ += found->second->weight;
    if (repeated_bytes_ > most_repeated_bytes) {
      return fail_at(event.line, "The aliases repeat over 4 MiB, more than a request can hold");
    }
    return found->second;
  }

  bool at_end() const { return events_[next_].type == YamlEvent::Type::end; }

  Result<> compose_elements(YamlNode& sequence) {
    while (!at_end()) {
      const auto element = compose();
      SETTLED_TRY(element);
      sequence.children.emplace_back("", *element);
      sequence.weight += (*element)->weight;
    }
    return {};
  }

  Result<> compose_members(YamlNode& mapping) {
    std::unordered_set<std::string_view> names;
    const YamlNode* merged = nullptr;
    std::size_t merge_line = 0;
    while (!at_end()) {
      const std::size_t line = events_[next_].line;
      const auto key = compose_key();
      SETTLED_TRY(key);
      const auto value = compose();
      SETTLED_TRY(value);
      const std::string& name = (*key)->text;
      mapping.weight += name.size() + (*value)->weight;
      if ((*key)->plain && name == "<<" && !(*key)->tag.ends_with(":str")) {
        if (merged != nullptr)
          return fail_at(line, "A second << in one mapping; write <<: [*a, *b]");
        merged = *value;
        merge_line = line;
      } else if (names.insert(name).second) {
        mapping.children.emplace_back(name, *value);
      } else {
        return fail_at(line, "A mapping names the same key twice");
      }
    }
    return merged != nullptr ? merge(mapping, names, *merged, merge_line) : Result<>();
  }

  // A key is its text, whatever it looks like: `on`, `404`, `1.10`.
  Result<const YamlEvent*> compose_key() {
    const std::size_t line = events_[next_].line;
    const auto key = compose();
    SETTLED_TRY(key);
    const YamlEvent* event = (*key)->event;
    if (event->type != YamlEvent::Type::scalar) {
      return fail_at(line, "A key is a list or a mapping; quote a value such as {{ name }}");
    }
    if (!event->tag.empty() && !event->tag.starts_with(standard_tag)) return unknown_tag(*event);
    return event;
  }

  // A mapping's own members win wherever they stand, and then the earlier source.
  static Result<> merge(YamlNode& mapping, std::unordered_set<std::string_view>& names,
                        const YamlNode& merged, std::size_t line) {
    const decltype(merged.children) alone{{"", &merged}};
    for (const auto& source : merged.is(YamlEvent::Type::sequence) ? merged.children : alone) {
      if (!source.second->is(YamlEvent::Type::mapping)) {
        return fail_at(line, "<< takes a mapping or a list of mappings");
      }
      for (const auto& member : source.second->children) {
        if (names.insert(member.first).second) mapping.children.push_back(member);
      }
    }
    return {};
  }

  const std::vector<YamlEvent>& events_;
  std::size_t next_ = 0;
  std::deque<YamlNode> nodes_;
  std::unordered_map<std::string_view, const YamlNode*> anchors_;  // Null while it is open.
  std::size_t repeated_bytes_ = 0;
};

Result<json::Value> read_tagged_scalar(const YamlEvent& event) {
  if (event.tag == "!" && !event.plain) return boost::json::string(event.text);
  if (!event.tag.starts_with(standard_tag)) return unknown_tag(event);
  const std::string_view type = std::string_view(event.tag).substr(standard_tag.size());
  if (type == "str" || type == "timestamp") return boost::json::string(event.text);
  if (type != "int" && type != "float" && type != "bool" && type != "null") {
    return unknown_tag(event);
  }
  PlainScalar scalar = read_plain_scalar(event.text);
  const json::Value& value = scalar.value;
  if ((type == "int" && value.is_int64()) || (type == "float" && value.is_number()) ||
      (type == "bool" && value.is_bool()) ||
      (type == "null" && value.is_null() && !scalar.spelling)) {
    return std::move(scalar.value);
  }
  return fail_at(event.line, "The value is not clearly of the type that its tag names");
}

class YamlConverter {
 public:
  Result<json::Value> convert(const YamlNode& node, std::size_t depth) {
    if (node.is(YamlEvent::Type::scalar)) return convert_scalar(*node.event);
    if (depth >= json::max_document_depth) return fail_at(node.event->line, too_deep);
    const bool is_mapping = node.is(YamlEvent::Type::mapping);
    json::Value container = is_mapping ? json::Value(json::Object()) : json::Value(json::Array());
    const std::size_t length = pointer_.size();
    for (const auto& [name, child] : node.children) {
      is_mapping ? json::append_token(pointer_, name)
                 : json::append_index(pointer_, container.get_array().size());
      auto value = convert(*child, depth + 1);
      SETTLED_TRY(value);
      pointer_.resize(length);
      if (is_mapping) {
        container.get_object().emplace(name, std::move(*value));
      } else {
        container.get_array().push_back(std::move(*value));
      }
    }
    return container;
  }

  std::vector<Doubt> take_doubts() { return std::move(doubts_); }

 private:
  Result<json::Value> convert_scalar(const YamlEvent& event) {
    constexpr std::size_t most_pointer_bytes = 128 << 20;
    if (!event.tag.empty()) return read_tagged_scalar(event);
    if (!event.plain) return boost::json::string(event.text);
    PlainScalar scalar = read_plain_scalar(event.text);
    if (!scalar.spelling) return std::move(scalar.value);
    pointer_bytes_ += pointer_.size();
    if (pointer_bytes_ > most_pointer_bytes) {
      return fail_at(event.line, "Too many values stand under very long keys");
    }
    doubts_.push_back({.pointer = pointer_,
                       .line = event.line,
                       .spelling = *scalar.spelling,
                       .text = event.text,
                       .typed = std::move(scalar.value)});
    return boost::json::string(event.text);
  }

  std::string pointer_;
  std::size_t pointer_bytes_ = 0;
  std::vector<Doubt> doubts_;
};

}  // namespace

Result<Document> read_yaml(std::string_view text) {
  const auto events = parse_yaml_events(text);
  SETTLED_TRY(events);
  YamlComposer composer(*events);
  const auto root = composer.only_document();
  SETTLED_TRY(root);
  if (*root == nullptr) return Document{.value = json::Object()};
  if (!(*root)->is(YamlEvent::Type::mapping)) return fail_at((*root)->event->line, not_an_object);
  YamlConverter converter;
  auto value = converter.convert(**root, 0);
  SETTLED_TRY(value);
  return Document{.value = std::move(*value), .doubts = converter.take_doubts()};
}

}  // namespace settled::files
