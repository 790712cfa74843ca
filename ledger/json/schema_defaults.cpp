// Fills in defaults and trims strings. Each value is visited once, with all the subschemas that
// apply to it, so the order of `allOf` cannot hide a default that one branch has inside another
// branch's default.

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "ledger/json/parse.h"
#include "ledger/json/schema_graph.h"
#include "ledger/json/trim.h"

namespace settled::json::schema {
namespace {

// As much as the largest config: a value that is stopped here could not have been stored anyway.
constexpr std::size_t max_added_bytes = std::size_t{1} << 20;

bool can_be_filled(const Value& value) { return value.is_structured() || value.is_string(); }

class DefaultFiller {
 public:
  explicit DefaultFiller(Budget& budget) : budget_(budget) {}

  std::optional<Issue> run(const Node& root, Value& value) && {
    applying_.reserve(16);
    add(root, 0);
    fill(value, 0, 1);
    if (budget_.exhausted()) {
      refuse(fmt::format("take more than {} steps", Budget::max_steps));
    }
    return std::move(issue_);
  }

 private:
  bool stopped() const { return issue_.has_value() || budget_.exhausted(); }

  void refuse(std::string_view outcome) {
    issue_ = {"", "too_big", fmt::format("Filling in the schema's defaults would {}", outcome)};
  }

  // Adds `node`, and all it always brings along, to the set that begins at `first`.
  void add(const Node& node, std::size_t first) {
    if (!budget_.spend(1 + (applying_.size() - first) / 16) || !node.reaches_fills) return;
    if (std::ranges::count(std::span(applying_).subspan(first), &node) > 0) return;
    applying_.push_back(&node);
    for (const Node* part : node.all_of) add(*part, first);
  }

  // Applies the set that begins at `first` to `value`, and drops the set.
  void fill(Value& value, std::size_t first, std::size_t depth) {
    if (first == applying_.size()) return;
    if (value.is_object()) fill_object(value.get_object(), first, depth);
    if (value.is_array()) fill_array(value.get_array(), first, depth);
    if (value.is_string() &&
        std::ranges::any_of(std::span(applying_).subspan(first), &Node::trim)) {
      value = std::string(trimmed(value.get_string()));
    }
    applying_.resize(first);
  }

  void fill_array(Array& array, std::size_t first, std::size_t depth) {
    const std::size_t end = applying_.size();
    for (std::size_t index = 0; index < array.size() && !stopped(); ++index) {
      if (!can_be_filled(array[index])) continue;
      budget_.spend(end - first);
      for (std::size_t each = first; each < end; ++each) {
        if (const Node* item = applying_[each]->item(index)) add(*item, end);
      }
      fill(array[index], end, depth + 1);
    }
  }

  void fill_object(Object& object, std::size_t first, std::size_t depth) {
    const std::size_t end = applying_.size();
    for (std::size_t each = first; each < end; ++each) add_absent(object, *applying_[each], depth);
    for (auto& entry : object) {
      if (stopped()) return;
      if (!can_be_filled(entry.value())) continue;
      for (std::size_t each = first; each < end; ++each) {
        for_member_schemas(*applying_[each], entry.key(), budget_,
                           [&](const Node& property) { add(property, end); });
      }
      fill(entry.value(), end, depth + 1);
    }
  }

  void add_absent(Object& object, const Node& node, std::size_t depth) {
    for (const auto& [name, property] : node.properties) {
      if (stopped() || !budget_.spend(1 + name.size() / 16)) return;
      const Node* source = property->default_source;
      if (source == nullptr || object.contains(name)) continue;
      const std::size_t bytes =
          name.size() + source->default_bytes + std::string_view(R"("":)").size();
      added_bytes_ += bytes;
      budget_.spend(bytes);
      if (added_bytes_ > max_added_bytes) {
        refuse(fmt::format("add more than {} bytes", max_added_bytes));
      } else if (depth > max_document_depth) {
        refuse(fmt::format("nest more than {} levels deep", max_document_depth));
      } else {
        object.emplace(name, *source->default_value);
      }
    }
  }

  Budget& budget_;
  std::vector<const Node*> applying_;  // A stack of sets, one for each level being filled.
  std::size_t added_bytes_ = 0;
  std::optional<Issue> issue_;
};

}  // namespace

std::optional<Issue> fill_defaults(const Node& node, Value& value, Budget& budget) {
  if (!node.reaches_fills) return std::nullopt;
  return DefaultFiller(budget).run(node, value);
}

}  // namespace settled::json::schema
