#pragma once

#include <string>
#include <vector>

#include "ledger/json/schema.h"
#include "ledger/rules/kind.h"
#include "ledger/rules/refusal.h"

namespace settled::rules {

// Fills in the defaults and gives the canonical text. Refuses a config that is too deep or too
// large. Otherwise returns what the schema says of it, for the caller to report once it has checked
// the right to know.
Decision<json::Validation> normalise_config(const Shape& shape, json::Value& config,
                                            std::string& canonical);

// An issue for each string or name that holds a NUL.
std::vector<json::Issue> find_nuls(json::Value& config, std::string_view canonical);

std::unexpected<Refusal> config_too_large(std::string error, std::string_view limit_name,
                                          std::size_t limit);

}  // namespace settled::rules
