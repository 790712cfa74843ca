#pragma once

#include <optional>
#include <string>

#include "api/cli/failure.h"
#include "ledger/json/value.h"

namespace settled::api {

// The FILE of `plan` and `apply`. The server judges the changes themselves.
struct ChangeFile {
  json::Array changes;
  std::optional<json::Object> expected;  // A saved plan has it.

  static CommandResult<ChangeFile> read(const std::string& path);

  // A new file is readable by its owner only, as changes may hold secrets.
  CommandResult<> write(const std::string& path) const;
};

}  // namespace settled::api
