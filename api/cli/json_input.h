#pragma once

#include <string>
#include <string_view>

#include "api/cli/failure.h"
#include "ledger/json/value.h"

namespace settled::api {

inline constexpr std::string_view standard_input = "-";

// What messages call the file at `path`.
std::string input_name(const std::string& path);

// The bytes of a file, or of `standard_input`.
CommandResult<std::string> read_input(const std::string& path);

// The JSON object in `text`. A failure names `source`, the line and the column.
CommandResult<json::Value> parse_object(std::string_view text, std::string_view source);

// The JSON object in a file, or in `standard_input`.
CommandResult<json::Value> read_object(const std::string& path);

}  // namespace settled::api
