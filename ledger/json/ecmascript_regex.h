#pragma once

#include <string_view>

namespace settled::json {

// Whether `new RegExp(pattern)` compiles in ECMAScript 2024 (no flags, so with Annex B's leniency),
// and the pattern has no nested repetition as docs/schemas.md defines it. The pattern is never run.
// Linear time, without recursion. Requires valid UTF-8.
bool is_tame_regex(std::string_view pattern);

}  // namespace settled::json
