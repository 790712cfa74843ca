#pragma once

#include <string>
#include <vector>

#include "api/cli/exit_status.h"

namespace settled::api {

struct WatchOptions {
  std::vector<std::string> kinds;  // None: all.
  std::string after;               // Empty: from now.
  bool json = false;
};

// Prints each applied batch once, across lost connections. Returns only on a failure.
ExitStatus run_watch(const WatchOptions& options);

}  // namespace settled::api
