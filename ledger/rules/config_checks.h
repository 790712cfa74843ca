#pragma once

#include <string>

#include "ledger/json/schema.h"
#include "ledger/rules/kind.h"
#include "ledger/rules/refusal.h"

namespace settled::rules {

// Fills in the defaults and gives the canonical text. Refuses a config that may not be stored
// whatever its schema says: too deep, too large, holding a NUL or a secret. Otherwise returns what
// the schema says of it, for the caller to report once it has checked the right to know.
Decision<json::Validation> normalise_config(const Kind& kind, const Shape& shape,
                                            json::Value& config, std::string& canonical);

}  // namespace settled::rules
