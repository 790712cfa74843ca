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
  bool json = false;
};
ExitStatus run_get(const GetOptions& options);

struct PlanOptions {
  std::string file;
  std::string out;
  bool json = false;
};
ExitStatus run_plan(const PlanOptions& options);

struct ApplyOptions {
  std::string file;
  bool yes = false;
  std::string reason;
  std::string ticket;
  std::string idempotency_key;
  bool json = false;
};
ExitStatus run_apply(const ApplyOptions& options);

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
