#pragma once

#include <string>

#include "api/cli/exit_status.h"

namespace settled::api {

struct ApproveOptions {
  std::string id;  // Empty: list what is waiting.
  bool reject = false;
  bool withdraw = false;
  std::string comment;
  bool yes = false;
  bool json = false;
};
ExitStatus run_approve(const ApproveOptions& options);

}  // namespace settled::api
