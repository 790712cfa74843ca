#pragma once

// The parts of messages that say what a schema expects. None of them sees the value being checked,
// and all are of bounded length, however large the schema.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "ledger/json/schema_graph.h"

namespace settled::json::schema {

// `text`, cut with an ellipsis between two characters if it is longer than `max_bytes`.
std::string clipped(std::string_view text, std::size_t max_bytes);

// A name or pattern from the schema, as a JSON string.
std::string in_quotes(std::string_view text);

// `one of "a", "b"`, or the only choice.
std::string describe_choices(const Choices& choices);

// `a string or null`; the choices instead, if the node has them.
std::string describe_value(const Node& node);

// `at least 2 items`, given "at least", 2 and "item".
std::string describe_count(std::string_view bound, std::size_t count, std::string_view noun);

// The sentence that says which members an object may have.
std::string describe_members(const Node& node);

// The sentence for a value that fits `negated`, the subschema of a `not`.
std::string describe_negation(const Node& negated);

// An issue found in a part or an alternative, to be told inside another issue's message.
std::string retold(const Issue& issue);

// Why `keyword` is refused, and what to write instead.
std::string refusal_of_keyword(std::string_view keyword, std::span<const std::string_view> known);

// `date, date-time, email, ...`
std::string format_names();

}  // namespace settled::json::schema
