#pragma once

#include <string>
#include <string_view>

#include "ledger/rules/kind.h"

// What an id must look like, and how a config names its own resource.
namespace settled::rules {

// For a kind without policies, whose ids are not a list. `id` is empty for none.
Decision<> check_id(const Kind& kind, std::string_view id);

// The id that the config's own fields spell; empty if the kind has no such fields, or the config
// lacks one.
std::string carried_id(const Kind& kind, const json::Value& config);

// The fields of a config that spell the id. Requires a good one, with no encoded part.
json::Object id_fields(const Kind& kind, std::string_view id);

Refusal invalid_id(std::string hint);

}  // namespace settled::rules
