#pragma once

#include <string>
#include <vector>

#include "api/cli/client_commands.h"

// `diff`, `blame` and `revert`. An empty option is one that was not given.
namespace settled::api {

struct DiffOptions {
  std::vector<std::string> names;  // Kinds and keys. None: everything.
  std::string from;
  std::string to;
  bool exit_code = false;
  bool json = false;
};
ExitStatus run_diff(const DiffOptions& options);

struct BlameOptions {
  std::string key;
  std::string at;
  bool json = false;
};
ExitStatus run_blame(const BlameOptions& options);

struct RevertOptions : ChangeOptions {
  std::vector<std::string> names;  // As for `diff`.
  std::string to;
  std::vector<std::string> undo;
  std::string credential;
  std::string since;
  bool overwrite = false;
};
ExitStatus run_revert(const RevertOptions& options);

}  // namespace settled::api
