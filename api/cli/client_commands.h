#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "api/cli/exit_status.h"

// The commands that call a running server. An empty option is one that was not given.
namespace settled::api {

struct CallOptions {
  std::string capability;
  std::string arguments = "{}";  // JSON, or "-" for stdin.
  bool json = false;
};
ExitStatus run_call(const CallOptions& options);

struct GetOptions {
  std::vector<std::string> names;  // Kinds and keys. None: the catalog.
  std::string at;
  std::string out;  // A folder.
  std::string format = "json";
  bool json = false;
};
ExitStatus run_get(const GetOptions& options);

// What to do with a plan. `plan`, `apply` and `import` each offer some of these.
struct ChangeOptions {
  std::string out;
  bool exit_code = false;
  bool yes = false;
  std::string reason;
  std::string ticket;
  std::string idempotency_key;
  bool break_glass = false;
  bool yaml_booleans = false;
  bool json = false;
};

struct ChangeFileOptions : ChangeOptions {
  std::string file;
};
ExitStatus run_plan(const ChangeFileOptions& options);
ExitStatus run_apply(const ChangeFileOptions& options);

struct ImportOptions : ChangeOptions {
  std::vector<std::string> paths;
  std::string kind;
  std::string id;
  std::string format;
  bool prune = false;
};
ExitStatus run_import(const ImportOptions& options);

struct HistoryOptions {
  std::string key;
  std::string kind;
  std::string type;
  std::string actor;
  std::string via;
  std::string outcome;
  std::string risk;
  std::string from;
  std::string to;
  std::size_t limit = 50;
  bool json = false;
};
ExitStatus run_history(const HistoryOptions& options);

// Relays MCP between stdio and the server until stdin ends.
ExitStatus run_mcp_bridge();

}  // namespace settled::api
