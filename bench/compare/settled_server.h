#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bench/compare/load.h"
#include "bench/compare/process.h"

namespace settled::bench {

// A new ledger with the kind `service` and every key written once, served with default options.
class SettledServer {
 public:
  enum class Via : std::uint8_t { rest, mcp };
  enum class Reasons : std::uint8_t { none, on_each_apply };

  SettledServer(std::filesystem::path program, std::filesystem::path folder, Reasons reasons);

  Connect connect(Work work, Via via = Via::rest);

  void start();
  void stop() { process_.reset(); }

  // With the server stopped.
  void run_command(const std::string& name) const;
  void delete_projections() const;
  std::uint64_t bytes_on_disk() const;

 private:
  class HttpLink;
  void apply(std::string_view changes) const;

  std::filesystem::path program_;
  std::filesystem::path folder_;
  Reasons reasons_;
  std::uint16_t port_ = free_port();
  std::string owner_key_;
  std::string agent_key_;
  std::vector<std::string> hashes_{key_count};
  std::atomic<std::uint64_t> writes_ = 0;
  std::optional<Process> process_;
};

}  // namespace settled::bench
