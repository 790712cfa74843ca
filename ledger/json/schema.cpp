#include "ledger/json/schema.h"

#include <utility>

#include "ledger/check.h"
#include "ledger/json/pointer.h"
#include "ledger/json/schema_graph.h"

namespace settled::json {

std::string schema::pointer_to(const Place* place) {
  if (place == nullptr) return {};
  std::string pointer = pointer_to(place->parent);
  if (place->index) {
    append_index(pointer, *place->index);
  } else {
    append_token(pointer, place->name);
  }
  return pointer;
}

struct Schema::Compiled : schema::Graph {};

std::expected<Schema, std::vector<Issue>> Schema::compile(const Value& schema, Lengths lengths) {
  auto compiled = std::make_shared<Compiled>();
  compiled->source = schema;
  compiled->lengths = lengths;
  std::vector<Issue> issues = schema::read_keywords(*compiled);
  if (issues.empty()) issues = schema::link_graph(*compiled);
  if (!issues.empty()) return std::unexpected(std::move(issues));
  return Schema(std::move(compiled));
}

std::optional<Issue> Schema::fill_defaults(Value& value) const {
  schema::Budget budget;
  return schema::fill_defaults(compiled_->nodes.front(), value, budget);
}

Validation Schema::validate(const Value& value, std::size_t max_issues) const {
  SETTLED_CHECK(max_issues > 0);
  schema::Budget budget;
  return schema::validate(compiled_->nodes.front(), value, compiled_->lengths, max_issues, budget);
}

const std::vector<std::string>& Schema::referenced_kinds() const {
  return compiled_->referenced_kinds;
}

}  // namespace settled::json
