#pragma once

#include <string>
#include <vector>

#include "api/cli/client_commands.h"
#include "api/cli/failure.h"
#include "api/files/document.h"

namespace settled::api {

// One file of an import.
struct ImportSource {
  std::string name;  // For messages.
  std::string id;    // Empty for stdin without --id.
  files::Document document;
};

// Finds and reads the files that the options name: at least one, and no id twice. Says on stderr
// what it leaves out, and what is wrong with each file that it cannot read.
CommandResult<std::vector<ImportSource>> read_sources(const ImportOptions& options);

}  // namespace settled::api
