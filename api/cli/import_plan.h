#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "api/cli/client_commands.h"
#include "api/cli/planned_changes.h"
#include "api/files/infer_schema.h"

namespace settled::api {

struct ImportPlan {
  // Its file holds only what would change, or is refused; the entries of the rest follow theirs.
  // An entry that comes from a file has that file's name as `file`.
  PlannedChanges planned;
  std::vector<std::size_t> batch_sizes;  // How many of the changes each request takes, in order.
  std::optional<files::InferredSchema> proposal;  // For a new kind, which the first change defines.
};

// Reads the files and plans them, in as many requests as it takes. Notes go to stderr.
CommandResult<ImportPlan> plan_import(Remote& remote, const ImportOptions& options);

}  // namespace settled::api
