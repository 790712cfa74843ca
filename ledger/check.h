#pragma once

#include <cstdio>
#include <cstdlib>
#include <source_location>

namespace settled {

[[noreturn]] inline void check_failed(
    const char* condition, std::source_location where = std::source_location::current()) {
  (void)std::fprintf(stderr, "%s:%u: broken invariant: %s\n", where.file_name(), where.line(),
                     condition);
  (void)std::fflush(stderr);
  std::abort();
}

}  // namespace settled

// Stops the process on a broken invariant, in release builds too. Never for bad input.
#define SETTLED_CHECK(condition) ((condition) ? void() : ::settled::check_failed(#condition))
