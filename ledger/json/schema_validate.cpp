// Applies a compiled schema to a value. Paths and messages are built only for an issue or a mark
// that is kept, so a valid value is checked without either.

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "ledger/json/schema_graph.h"
#include "ledger/json/schema_measure.h"
#include "ledger/json/schema_wording.h"
#include "ledger/json/write.h"

namespace settled::json::schema {
namespace {

constexpr std::size_t max_nested_subschemas = 1024;
constexpr std::size_t max_explained_alternatives = 8;
constexpr std::size_t max_rule_bytes = 400;

enum class Purpose : std::uint8_t {
  report,   // Every issue and every mark.
  probe,    // Only whether the value fits, and its marks if so.
  explain,  // The first issue, to be told inside another.
};

class Validator {
 public:
  Validator(Lengths lengths, std::size_t max_issues, Budget& budget)
      : lengths_(lengths), max_issues_(max_issues), budget_(budget) {}

  Validation run(const Node& root, const Value& value) && {
    check(root, value, nullptr);
    if (budget_.exhausted()) {
      if (result_.issues.size() == max_issues_) result_.issues.pop_back();
      result_.issues.push_back(
          {"", "too_big",
           fmt::format("Checking this value takes more than {} steps or {} nested subschemas; make "
                       "the value smaller or the schema simpler",
                       Budget::max_steps, max_nested_subschemas)});
    }
    drop_repeated_marks();
    return std::move(result_);
  }

 private:
  // A report goes on past its last issue, to find the remaining marks.
  bool stopped() const { return budget_.exhausted() || (failed_ && purpose_ != Purpose::report); }

  bool wants_issue() const {
    return purpose_ != Purpose::probe && result_.issues.size() < max_issues_ &&
           !budget_.exhausted();
  }

  template <typename Message>
  void fail(const Place* place, std::string_view code, const Message& message) {
    if (wants_issue() && rule_.empty()) {
      add_issue(place, code, message());
    } else if (wants_issue()) {
      add_issue(place, "custom", clipped(rule_, max_rule_bytes));
    }
    failed_ = true;
  }

  void add_issue(const Place* place, std::string_view code, std::string message) {
    if (budget_.exhausted()) return;
    result_.issues.push_back({pointer_to(place), std::string(code), std::move(message)});
    budget_.spend(result_.issues.back().path.size() / 16);
  }

  void mark(Mark::Type type, const Place* place, std::string_view kind = {},
            std::string_view id = {}) {
    result_.marks.push_back({type, pointer_to(place), std::string(kind), std::string(id)});
    budget_.spend(16 + (result_.marks.back().path.size() + kind.size() + id.size()) / 8);
  }

  void drop_marks_from(std::size_t first) { result_.marks.resize(first); }

  // Two subschemas can say the same about one place.
  void drop_repeated_marks() {
    const auto fields = [](const Mark& each) { return std::tie(each.path, each.type, each.kind); };
    std::ranges::sort(result_.marks, {}, fields);
    const auto repeats = std::ranges::unique(result_.marks, {}, fields);
    result_.marks.erase(repeats.begin(), repeats.end());
  }

  // Whether `value` fits, without an issue if it does not. Its marks stay only if it does.
  bool fits(const Node& node, const Value& value, const Place* place) {
    const Purpose purpose = std::exchange(purpose_, Purpose::probe);
    const bool failed = std::exchange(failed_, false);
    const std::size_t marks = result_.marks.size();
    check(node, value, place);
    const bool fitted = !failed_;
    if (!fitted) drop_marks_from(marks);
    purpose_ = purpose;
    failed_ = failed;
    return fitted;
  }

  bool fits_unmarked(const Node& node, const Value& value, const Place* place) {
    const std::size_t marks = result_.marks.size();
    const bool fitted = fits(node, value, place);
    drop_marks_from(marks);
    return fitted;
  }

  // Why `value` does not fit, with a path from `value`. Empty only if the budget ran out.
  Issue first_issue(const Node& node, const Value& value) {
    Validator inner(lengths_, 1, budget_);
    inner.purpose_ = Purpose::explain;
    inner.nesting_ = nesting_;
    inner.check(node, value, nullptr);
    return inner.result_.issues.empty() ? Issue{} : std::move(inner.result_.issues.front());
  }

  void check(const Node& node, const Value& value, const Place* place) {
    if (stopped() || !budget_.spend(nesting_ < max_nested_subschemas ? 1 : Budget::max_steps))
      return;
    ++nesting_;
    const std::string_view outer_rule = rule_;
    if (!node.rule.empty()) rule_ = node.rule;
    if (node.secret) mark(*node.secret ? Mark::Type::secret : Mark::Type::not_secret, place);
    if (!node.referenced_kind.empty() && value.is_string()) {
      mark(Mark::Type::reference, place, node.referenced_kind, value.get_string());
    }
    if (check_type_and_choices(node, value, place)) {
      if (value.is_number()) check_number(node, value.to_number<double>(), place);
      if (value.is_string()) check_string(node, value.get_string(), place);
      if (value.is_array()) check_array(node, value.get_array(), place);
      if (value.is_object()) check_object(node, value, place);
    }
    check_combinations(node, value, place);
    rule_ = outer_rule;
    --nesting_;
  }

  // False if the type is wrong, which makes further issues from this node noise.
  bool check_type_and_choices(const Node& node, const Value& value, const Place* place) {
    if ((node.types & types_of(value)) == 0) {
      fail(place, "invalid_type", [&] { return "Expected " + describe_value(node); });
      return false;
    }
    for (const Choices& choices : node.choices) {
      if (is_among(value, choices, budget_)) continue;
      fail(place, "invalid_value", [&] { return "Expected " + describe_choices(choices); });
    }
    return true;
  }

  void check_number(const Node& node, double number, const Place* place) {
    const auto expect = [&](std::string_view code, std::string_view relation, double bound) {
      fail(place, code, [&] { return fmt::format("Expected {} {}", relation, compact(bound)); });
    };
    if (node.minimum && number < *node.minimum) expect("too_small", "at least", *node.minimum);
    if (node.maximum && number > *node.maximum) expect("too_big", "at most", *node.maximum);
    if (node.exclusive_minimum && number <= *node.exclusive_minimum) {
      expect("too_small", "more than", *node.exclusive_minimum);
    }
    if (node.exclusive_maximum && number >= *node.exclusive_maximum) {
      expect("too_big", "less than", *node.exclusive_maximum);
    }
    if (node.multiple_of && budget_.spend(8) && !is_multiple(number, *node.multiple_of)) {
      expect("custom", "a multiple of", *node.multiple_of);
    }
  }

  void check_count(std::size_t count, const Range& range, std::string_view noun, const Place* place,
                   std::string_view which = {}) {
    const auto expect = [&](std::string_view code, std::string_view relation, std::size_t bound) {
      fail(place, code, [&] {
        return fmt::format("Expected {}{}", describe_count(relation, bound, noun), which);
      });
    };
    if (count < range.min) expect("too_small", "at least", range.min);
    if (count > range.max) expect("too_big", "at most", range.max);
  }

  void check_string(const Node& node, std::string_view text, const Place* place) {
    // A character has one to four bytes, which settles most lengths without counting.
    if (text.size() / 4 < node.length.min || text.size() > node.length.max) {
      budget_.spend(text.size() / 16);
      check_count(length_of(text, lengths_), node.length, "character", place);
    }
    if (node.pattern != nullptr && budget_.spend(node.pattern->steps_for(text)) &&
        !node.pattern->found_in(text)) {
      fail(place, "invalid_format",
           [&] { return "Expected a string that matches " + in_quotes(node.pattern->source()); });
    }
    if (node.format != nullptr && budget_.spend(8 + text.size() / 4) && !node.format->fits(text)) {
      fail(place, "invalid_format",
           [&] { return fmt::format("Expected {}", node.format->description); });
    }
  }

  void check_array(const Node& node, const Array& array, const Place* place) {
    Range count = node.item_count;
    const bool closed = node.items != nullptr && node.items->is_false();
    if (closed) count.max = std::min(count.max, node.prefix_items.size());
    check_count(array.size(), count, "item", place);

    const std::size_t described = node.items == nullptr || closed
                                      ? std::min(array.size(), node.prefix_items.size())
                                      : array.size();
    for (std::size_t index = 0; index < described && !stopped(); ++index) {
      const Place item{place, {}, index};
      check(*node.item(index), array[index], &item);
    }
    if (node.contains != nullptr) check_contains(node, array, place);
    if (node.unique_items && !stopped()) check_unique(array, place);
  }

  void check_contains(const Node& node, const Array& array, const Place* place) {
    std::size_t matches = 0;
    for (std::size_t index = 0; index < array.size() && !stopped(); ++index) {
      const Place item{place, {}, index};
      if (fits(*node.contains, array[index], &item)) ++matches;
    }
    check_count(matches, node.contains_count, "item", place, " fitting the schema's \"contains\"");
  }

  void check_unique(const Array& array, const Place* place) {
    const std::optional<Repeat> repeat = first_repeat(array, budget_);
    if (!repeat) return;
    const Place copy{place, {}, repeat->copy};
    fail(&copy, "custom", [&] {
      return fmt::format("Expected unique items; this one repeats item {}", repeat->original);
    });
  }

  void check_object(const Node& node, const Value& value, const Place* place) {
    const Object& object = value.get_object();
    check_count(object.size(), node.member_count, "member", place);
    for (const auto& entry : object) {
      if (stopped()) return;
      const Place inside{place, entry.key()};
      if (node.property_names != nullptr) check_name(*node.property_names, &inside);
      for_member_schemas(node, entry.key(), budget_, [&](const Node& property) {
        if (property.is_false()) {
          fail(&inside, "unrecognized_key",
               [&] { return "This member is not allowed. " + describe_members(node); });
        } else {
          check(property, entry.value(), &inside);
        }
      });
    }
    check_required(node, node.required, object, place);
    for (const Dependency& dependency : node.dependent_required) {
      if (has(object, dependency.name)) {
        check_required(node, dependency.required, object, place, &dependency);
      }
    }
    for (const auto& [name, dependent] : node.dependent_schemas) {
      if (has(object, name)) check(*dependent, value, place);
    }
  }

  bool has(const Object& object, std::string_view name) {
    return budget_.spend(1 + name.size() / 16) && object.contains(name);
  }

  void check_name(const Node& names, const Place* place) {
    const Value name = boost::json::string_view(place->name);
    budget_.spend(place->name.size() / 64);
    if (fits(names, name, place)) return;
    const Issue why = wants_issue() ? first_issue(names, name) : Issue{};
    fail(place, "unrecognized_key",
         [&] { return "This member's name is not allowed. " + why.message; });
  }

  void check_required(const Node& node, std::span<const std::string_view> names,
                      const Object& object, const Place* place, const Dependency* cause = nullptr) {
    for (const std::string_view name : names) {
      if (stopped()) return;
      if (has(object, name)) continue;
      const Place missing{place, name};
      fail(&missing, "invalid_type", [&] {
        const auto declared = node.property_by_name.find(name);
        const bool is_declared = declared != node.property_by_name.end();
        return fmt::format("Required{}: expected {}",
                           cause == nullptr ? "" : " beside " + in_quotes(cause->name),
                           is_declared ? describe_value(*declared->second) : "a value");
      });
    }
  }

  void check_combinations(const Node& node, const Value& value, const Place* place) {
    for (const Node* part : node.all_of) {
      if (stopped()) return;
      check(*part, value, place);
    }
    if (!node.any_of.empty() && !stopped()) check_any_of(node, value, place);
    if (!node.one_of.empty() && !stopped()) check_one_of(node, value, place);
    if (node.negated != nullptr && !stopped() && fits_unmarked(*node.negated, value, place)) {
      fail(place, "custom", [&] { return describe_negation(*node.negated); });
    }
    if (node.condition != nullptr && !stopped()) {
      const Node* branch =
          fits_unmarked(*node.condition, value, place) ? node.then : node.otherwise;
      if (branch != nullptr) check(*branch, value, place);
    }
  }

  void check_any_of(const Node& node, const Value& value, const Place* place) {
    bool fitted = false;
    for (const Node* alternative : node.any_of) {
      if (budget_.exhausted() || (fitted && !node.reaches_marks)) return;
      fitted = fits(*alternative, value, place) || fitted;
    }
    if (!fitted) fail_union(node.any_of, value, place);
  }

  void check_one_of(const Node& node, const Value& value, const Place* place) {
    std::optional<std::size_t> first;
    for (std::size_t index = 0; index < node.one_of.size(); ++index) {
      if (!fits(*node.one_of[index], value, place)) continue;
      if (first) {
        fail(place, "invalid_union", [&] {
          return fmt::format("Expected exactly one alternative to fit, but ({}) and ({}) both do",
                             *first + 1, index + 1);
        });
        return;
      }
      first = index;
    }
    if (!first) fail_union(node.one_of, value, place);
  }

  // Only the outermost union says what each alternative lacks, which keeps the message short.
  void fail_union(std::span<const Node* const> alternatives, const Value& value,
                  const Place* place) {
    fail(place, "invalid_union", [&] {
      std::string message = "Expected a value that fits " +
                            describe_count("one of", alternatives.size(), "alternative");
      if (purpose_ == Purpose::explain) return message;
      const std::size_t explained = std::min(alternatives.size(), max_explained_alternatives);
      for (std::size_t index = 0; index < explained; ++index) {
        message += fmt::format(". ({}) {}", index + 1,
                               clipped(retold(first_issue(*alternatives[index], value)), 400));
      }
      return message;
    });
  }

  Lengths lengths_;
  std::size_t max_issues_;
  Budget& budget_;
  Purpose purpose_ = Purpose::report;
  bool failed_ = false;
  std::size_t nesting_ = 0;
  std::string_view rule_;  // The innermost `x-rule` around the subschema being checked.
  Validation result_;
};

}  // namespace

Validation validate(const Node& node, const Value& value, Lengths lengths, std::size_t max_issues,
                    Budget& budget) {
  return Validator(lengths, max_issues, budget).run(node, value);
}

}  // namespace settled::json::schema
