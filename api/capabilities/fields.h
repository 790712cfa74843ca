#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/json/value.h"
#include "ledger/rules/state.h"

// A config as a diff sees it: objects member by member, and arrays and masks whole.
namespace settled::api {

// Nothing where nothing is stored.
using Config = std::optional<json::Value>;

// A revision as it may be shown today.
Config shown_config(const rules::State& now, std::string_view key, const rules::Resource& revision);

struct Field {
  std::string path;  // A JSON pointer.
  const json::Value* value;
};

// The values that have no fields inside, in document order.
std::vector<Field> fields_of(const json::Value& config);

const json::Value* find_field(const Config& config, std::string_view path);  // nullptr if absent.

// Either may be absent.
bool same_field(const json::Value* left, const json::Value* right);

// Sets the field, making objects of what is on the way, or with nullptr removes it.
void put_field(json::Value& config, std::string_view path, const json::Value* value);

}  // namespace settled::api
