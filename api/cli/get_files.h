#pragma once

#include "api/cli/client_commands.h"
#include "api/cli/remote.h"

namespace settled::api {

// `get --out`: writes the named resources as files that import back unchanged. Writes none unless
// all can be read, and put into the format.
CommandResult<ExitStatus> get_files(Remote& remote, const GetOptions& options);

}  // namespace settled::api
