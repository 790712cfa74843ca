#include "ledger/json/schema_wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "ledger/json/write.h"

namespace settled::json::schema {
namespace {

constexpr std::size_t max_quoted_bytes = 200;
constexpr std::size_t max_list_bytes = 1500;

template <typename Entries, typename Describe>
std::string listed(const Entries& entries, Describe describe) {
  std::string list;
  std::size_t left = entries.size();
  for (const auto& entry : entries) {
    if (list.size() > max_list_bytes) return fmt::format("{} and {} more", list, left);
    if (!list.empty()) list += ", ";
    list += describe(entry);
    --left;
  }
  return list;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  for (std::size_t column = 0; column < row.size(); ++column) row[column] = column;
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

// What to write in place of keywords of this and other dialects that are not enforced.
constexpr auto keyword_advice = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"$anchor", "refer by pointer, as in \"#/$defs/name\""},
    {"$dynamicAnchor", R"(use "$defs" and "$ref")"},
    {"$dynamicRef", "use \"$ref\""},
    {"additionalItems", R"(use "prefixItems" and "items")"},
    {"contentEncoding", "use \"pattern\""},
    {"contentMediaType", "say it in \"description\""},
    {"contentSchema", "store the content as JSON, not as a string"},
    {"definitions", "use \"$defs\""},
    {"dependencies", R"(use "dependentRequired" or "dependentSchemas")"},
    {"nullable", R"(add "null" to "type")"},
    {"unevaluatedItems", "use \"items\""},
    {"unevaluatedProperties", "use \"additionalProperties\""},
});

}  // namespace

std::string clipped(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  while (max_bytes > 0 && (static_cast<unsigned char>(text[max_bytes]) & 0xC0U) == 0x80)
    --max_bytes;
  return fmt::format("{}…", text.substr(0, max_bytes));
}

std::string in_quotes(std::string_view text) {
  return Writer().string(clipped(text, max_quoted_bytes)).take();
}

std::string describe_choices(const Choices& choices) {
  if (choices.listed.empty()) return "no value at all";
  const std::string list = listed(choices.listed, [](const Value* value) {
    return clipped(compact(*value), max_quoted_bytes);
  });
  return choices.listed.size() == 1 ? list : "one of " + list;
}

std::string describe_value(const Node& node) {
  if (!node.choices.empty()) return describe_choices(node.choices.front());
  if (node.types == any_type) {
    return node.all_of.empty() ? "a value" : describe_value(*node.all_of.back());
  }
  constexpr std::array phrases{"null",     "a boolean", "an integer", "a number",
                               "a string", "an array",  "an object"};
  std::string description;
  for (std::size_t type = phrases.size(); type-- > 0;) {
    if ((node.types & bit(static_cast<Type>(type))) == 0) continue;
    if (!description.empty()) description += " or ";
    description += phrases[type];
  }
  return node.is_false() ? "no value at all" : description;
}

std::string describe_count(std::string_view bound, std::size_t count, std::string_view noun) {
  return fmt::format("{} {} {}{}", bound, count, noun, count == 1 ? "" : "s");
}

std::string describe_members(const Node& node) {
  if (node.additional_properties == nullptr || !node.additional_properties->is_false()) {
    return "Remove it";
  }
  std::vector<std::string_view> names;
  for (const auto& [name, property] : node.properties) {
    if (!property->is_false()) names.push_back(name);
  }
  std::vector<std::string_view> patterns;
  for (const auto& [pattern, property] : node.pattern_properties) {
    if (!property->is_false()) patterns.push_back(pattern->source());
  }
  if (names.empty() && patterns.empty()) return "This object takes no members";
  std::string allowed = "Allowed: " + listed(names, in_quotes);
  if (patterns.empty()) return allowed;
  return fmt::format("{}{}names that match {}", allowed, names.empty() ? "" : ", and ",
                     listed(patterns, in_quotes));
}

std::string describe_negation(const Node& negated) {
  return "Expected a value that does not fit " +
         clipped(compact(*negated.source), 2 * max_quoted_bytes);
}

std::string retold(const Issue& issue) {
  if (issue.path.empty()) return issue.message;
  return fmt::format("At {}: {}", clipped(issue.path, max_quoted_bytes), issue.message);
}

std::string refusal_of_keyword(std::string_view keyword, std::span<const std::string_view> known) {
  if (keyword == "format") {
    return "\"format\" checks nothing in JSON Schema 2020-12; write \"x-format\" instead, which "
           "enforces " +
           format_names();
  }
  const std::string refusal = fmt::format("The keyword {} is not supported", in_quotes(keyword));
  for (const auto& [name, advice] : keyword_advice) {
    if (keyword == name) return fmt::format("{}; {}", refusal, advice);
  }
  const auto distance = [&](std::string_view name) {
    return edit_distance(keyword.substr(0, max_quoted_bytes), name);
  };
  const std::string_view nearest = std::ranges::min(known, {}, distance);
  if (distance(nearest) <= 2) return fmt::format("{}; did you mean \"{}\"?", refusal, nearest);
  return fmt::format("{}. Supported: {}", refusal, fmt::join(known, ", "));
}

std::string format_names() {
  return listed(formats(), [](const Format& format) { return format.name; });
}

}  // namespace settled::json::schema
