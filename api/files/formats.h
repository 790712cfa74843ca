#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/files/document.h"

// What document.h is made of. Each reader takes valid UTF-8 whose lines end in \n.
namespace settled::files {

Result<Document> read_json(std::string_view text);
Result<Document> read_yaml(std::string_view text);
Result<Document> read_toml(std::string_view text);

std::string write_yaml(const json::Value& config);
Result<std::string> write_toml(const json::Value& config);

// The number that a JSON literal stands for, or null if the ledger cannot hold it.
json::Value storable_number(std::string_view literal);

// Counts from 1.
std::size_t line_at(std::string_view text, std::size_t offset);

// Without their ends.
std::vector<std::string_view> lines_of(std::string_view text);

std::unexpected<Error> fail_at(std::size_t line, std::string_view cause);

// Fails if the line has a no-break space in its indentation or after its key, as text that was
// copied from a web page may.
Result<> check_spaces(std::string_view line, std::size_t number);

inline constexpr std::string_view too_deep = "Nested more deeply than the 64 levels of a config";
inline constexpr std::string_view not_an_object =
    "The top level is a list or a single value, and settings need names; put it under one";
inline constexpr std::string_view kept_as_text =
    "A number that JSON cannot hold exactly (infinite, NaN, or whole and beyond 2^53) is kept as "
    "text.";

}  // namespace settled::files
