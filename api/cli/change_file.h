#pragma once

#include <optional>
#include <string>

#include "api/cli/failure.h"
#include "api/cli/remote.h"
#include "api/files/settle.h"
#include "ledger/json/value.h"

namespace settled::api {

// The FILE of `plan` and `apply`. The server judges the changes themselves.
struct ChangeFile {
  json::Array changes;
  std::optional<json::Object> expected;  // A saved plan has it.

  // Asks `remote` for schemas if the file leaves a type open.
  static CommandResult<ChangeFile> read(const std::string& path, Remote& remote,
                                        files::SwitchWords words);

  // As JSON. A new file is readable by its owner only.
  CommandResult<> write(const std::string& path) const;
};

}  // namespace settled::api
