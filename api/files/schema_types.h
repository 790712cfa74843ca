#pragma once

#include <span>
#include <string>

#include "ledger/json/value.h"

namespace settled::files {

// A set of JSON types. `integer` counts as `number`.
using Types = unsigned;
inline constexpr Types object_type = 1U;
inline constexpr Types array_type = 2U;
inline constexpr Types string_type = 4U;
inline constexpr Types number_type = 8U;
inline constexpr Types boolean_type = 16U;
inline constexpr Types null_type = 32U;
inline constexpr Types any_type = 63U;

Types type_of(const json::Value& value);

// As the keyword `type` lists them.
json::Array type_names(Types types);

// The types that `schema` leaves possible at `path` within `config`. Errs towards more: conditions
// and negations are not followed, and a schema that is null or malformed allows all.
Types types_allowed(const json::Value& schema, const json::Value& config,
                    std::span<const std::string> path);

}  // namespace settled::files
