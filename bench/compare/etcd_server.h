#pragma once

#include <filesystem>
#include <vector>

#include "bench/compare/load.h"
#include "bench/compare/process.h"

namespace settled::bench {

// A new etcd of one member, durable as by default, with every key written once.
class EtcdServer {
 public:
  explicit EtcdServer(const std::filesystem::path& folder);

  // gRPC, with a thread's clients on one connection, as etcd's own client has it.
  Connect connect(Work work);

 private:
  class GrpcLink;

  std::uint16_t port_ = free_port();
  Process process_;
  std::vector<std::uint64_t> revisions_ = std::vector<std::uint64_t>(key_count);
};

}  // namespace settled::bench
