#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ledger/log/event.h"

namespace settled::rules {

// Which moment of a day, in UTC, a bare date stands for.
enum class DayEdge : std::uint8_t { start, end };

// An RFC 3339 time or a date. A time without an offset is ambiguous, and gives nothing.
std::optional<Micros> parse_time(std::string_view text, DayEdge edge);

std::string format_time(Micros time);  // 2027-01-02T08:30:00.000000Z

}  // namespace settled::rules
