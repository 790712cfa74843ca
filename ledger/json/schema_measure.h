#pragma once

// The questions that keywords ask about a single value.

#include <cstddef>
#include <optional>
#include <string_view>

#include "ledger/json/schema_graph.h"

namespace settled::json::schema {

// The bits of every type that `value` has: a whole number is both an integer and a number.
unsigned types_of(const Value& value);

std::size_t length_of(std::string_view text, Lengths lengths);

// Exact for the decimals that people wrote, so 0.3 is a multiple of 0.1. Requires divisor > 0.
bool is_multiple(double number, double divisor);

bool is_among(const Value& value, const Choices& choices, Budget& budget);

struct Repeat {
  std::size_t original;
  std::size_t copy;
};

// The first item that equals an earlier one.
std::optional<Repeat> first_repeat(const Array& array, Budget& budget);

}  // namespace settled::json::schema
