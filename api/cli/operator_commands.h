#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "api/cli/exit_status.h"
#include "ledger/rules/operator_rules.h"

// The commands that open a data folder themselves.
namespace settled::api {

struct InitOptions {
  std::filesystem::path data;
  std::string tenant = "default";
  std::string owner = "owner@example.com";
  std::string catalog = "platform";  // Or "none".
  std::string public_url{rules::default_public_url};
  bool json = false;
};
ExitStatus run_init(const InitOptions& options);

struct ServeOptions {
  std::filesystem::path data;
  std::string listen = "127.0.0.1:7411";
  std::string public_url;                      // Empty: made from the other options.
  std::vector<std::string> allowed_hosts;      // --allow-host: besides the loopback names.
  std::vector<std::string> allowed_origins;    // --allow-origin: besides the server's own.
  std::vector<std::string> outbound_networks;  // --allow-outbound: besides public addresses.
  std::vector<std::string> provider_keys;      // VARIABLE=ORIGIN
  std::vector<std::string> deployment_editors;
  unsigned cooling_off = 0;   // Seconds; 0 leaves it to each tenant.
  bool behind_proxy = false;  // Permits plain HTTP beyond loopback.
  bool legacy_mcp_only = false;
  unsigned request_timeout = 30;   // Seconds for a client to send a request, or take an answer.
  std::string log_level = "info";  // debug, info, warn or error.
};
ExitStatus run_serve(const ServeOptions& options);

struct VerifyOptions {
  std::filesystem::path data;
  std::filesystem::path checkpoint;  // Optional: one kept earlier, which the log must extend.
};
ExitStatus run_verify(const VerifyOptions& options);

ExitStatus run_rebuild(const std::filesystem::path& data);

struct RecoverOptions {
  std::filesystem::path data;
  std::string owner;
  std::string tenant;  // Empty: the first tenant.
  std::string public_url{rules::default_public_url};
  bool json = false;
};
ExitStatus run_recover(const RecoverOptions& options);

}  // namespace settled::api
