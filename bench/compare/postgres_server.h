#pragma once

#include <libpq-fe.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bench/compare/load.h"
#include "bench/compare/process.h"

namespace settled::bench {

// A new PostgreSQL 15 with the tables of postgres.sql, durable as by default, and with ample
// memory.
class PostgresServer {
 public:
  enum class Audit : std::uint8_t { indexed, chained };

  explicit PostgresServer(const std::filesystem::path& folder);

  Connect connect(Work work, Audit audit = Audit::indexed);

  // Writes out all that is dirty, so that the next measurement does not pay for the last.
  void settle();

  // These four concern the chained table.
  void fill_history(std::size_t events);
  std::uint64_t bytes_on_disk();
  double seconds_to_rebuild();  // The latest row of each key, and indexes by key and by actor.
  double seconds_to_verify();

 private:
  class PreparedLink;
  using Session = std::unique_ptr<PGconn, decltype(&PQfinish)>;

  Session open_session() const;
  std::string query(const std::string& sql);  // The first value, if any.

  std::uint16_t port_ = free_port();
  std::optional<Process> process_;
  Session session_{nullptr, PQfinish};
  std::vector<std::uint64_t> versions_ = std::vector<std::uint64_t>(key_count);
  std::size_t history_ = 0;
};

}  // namespace settled::bench
