#pragma once

#include <cstddef>
#include <expected>
#include <string>
#include <string_view>

#include "ledger/json/value.h"

namespace settled::json {

// The deepest config, and the deepest document: a config with room for the request around it.
inline constexpr std::size_t max_config_depth = 64;
inline constexpr std::size_t max_document_depth = max_config_depth + 8;

struct ParseError {
  // invalid_json, too_deep, duplicate_key, unsafe_number or unstorable_text (a lone surrogate).
  std::string_view code;
  std::string message;  // Cause, line and column. Never quotes the input.
  std::string pointer;  // RFC 6901, of the value at fault; empty for invalid_json.
  // For the last three codes, the whole document with harmless stand-ins for its faults, so that
  // a transport can still tell whom to answer. Else null. Never to be stored or acted on.
  Value outline;
};

// Strict RFC 8259 in UTF-8, in linear time; a leading byte order mark is skipped. Every number
// is read exactly as the nearest double. Refuses what could not be stored and read back as the
// same thing: duplicate keys, lone surrogates, numbers outside the range of a double, and whole
// numbers beyond ±(2^53−1) that are written, or would canonically be written, as plain digits.
std::expected<Value, ParseError> parse(std::string_view text);

// For text that settled itself wrote or embeds. Anything else is a broken invariant.
Value parse_trusted(std::string_view text);

}  // namespace settled::json
