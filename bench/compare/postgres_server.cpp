#include "bench/compare/postgres_server.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace settled::bench {
namespace {

using Rows = std::unique_ptr<PGresult, decltype(&PQclear)>;

constexpr const char* postgres_actor = "m-0123456789ab";
constexpr const char* postgres_schema =
#include "bench/compare/postgres.sql.inc"
    ;

// Each is one statement in one round trip, and answers with one row if it succeeds.
const char* statement_for(Work work, PostgresServer::Audit audit) {
  if (work == Work::read) return "SELECT version, config FROM settings WHERE key = $1";
  if (work == Work::past_read) {
    return "SELECT seq, config FROM chained WHERE key = $1 AND seq <= $2 ORDER BY seq DESC LIMIT 1";
  }
  if (audit == PostgresServer::Audit::indexed) {
    return R"(WITH changed AS (UPDATE settings SET config = $3, version = version + 1
                               WHERE key = $1 AND version = $2 RETURNING key, config)
              INSERT INTO audit (at, key, actor, config) SELECT now(), key, $4, config FROM changed
              RETURNING seq)";
  }
  return R"(WITH changed AS (UPDATE settings SET config = $3, version = version + 1
                             WHERE key = $1 AND version = $2 RETURNING key, config),
                 head AS (UPDATE chain_head SET seq = seq + 1, hash = link(hash, now(), key, $4, config)
                          FROM changed RETURNING seq, hash, key, config)
            INSERT INTO chained SELECT seq, now(), key, $4, config, hash FROM head RETURNING seq)";
}

}  // namespace

class PostgresServer::PreparedLink final : public Link {
 public:
  PreparedLink(PostgresServer& server, Work work, Audit audit)
      : server_(server), work_(work), session_(server.open_session()) {
    const Rows prepared(PQprepare(session_.get(), "work", statement_for(work, audit), 0, nullptr),
                        PQclear);
    require(PQresultStatus(prepared.get()) == PGRES_COMMAND_OK, PQerrorMessage(session_.get()));
  }

  int socket() const override { return PQsocket(session_.get()); }

  void send(std::size_t client, std::size_t key, Random& random) override {
    client_ = client;
    const std::string name = service_key(key);
    const std::string config = work_ == Work::write ? random_config(random) : "";
    std::string number;
    if (work_ == Work::write) number = std::to_string(server_.versions_[key]++);
    if (work_ == Work::past_read)
      number = std::to_string(key_count + random() % (server_.history_ - key_count));
    const std::array values{name.c_str(), number.c_str(), config.c_str(), postgres_actor};
    constexpr std::array counts{4, 1, 2};  // By Work.
    require(PQsendQueryPrepared(session_.get(), "work", counts.at(static_cast<std::size_t>(work_)),
                                values.data(), nullptr, nullptr, 0) == 1,
            "PostgreSQL hung up");
  }

  void receive(std::vector<std::size_t>& answered) override {
    require(PQconsumeInput(session_.get()) == 1, "PostgreSQL hung up");
    while (PQisBusy(session_.get()) == 0) {
      const Rows rows(PQgetResult(session_.get()), PQclear);
      if (!rows) return answered.push_back(client_);
      require(PQntuples(rows.get()) == 1, PQresultErrorMessage(rows.get()));
    }
  }

 private:
  PostgresServer& server_;
  Work work_;
  Session session_;
  std::size_t client_ = 0;
};

PostgresServer::PostgresServer(const std::filesystem::path& folder) {
  const std::filesystem::path programs = "/usr/lib/postgresql/15/bin";
  std::filesystem::create_directory(folder);
  std::filesystem::permissions(folder, std::filesystem::perms::all);
  run({{programs / "initdb", "--pgdata", folder / "data", "--username=bench", "--auth=trust",
        "--locale=C", "--encoding=UTF8"},
       folder / "initdb.log",
       true});
  process_.emplace(Launch{
      {programs / "postgres", "-D", folder / "data", "-p", std::to_string(port_),
       "--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--max_connections=300",
       "--shared_buffers=2GB", "--work_mem=256MB", "--maintenance_work_mem=1GB",
       "--wal_level=minimal", "--max_wal_senders=0", "--wal_buffers=64MB", "--min_wal_size=2GB",
       "--max_wal_size=8GB", "--checkpoint_timeout=1h", "--random_page_cost=1.1", "--jit=off"},
      folder / "postgres.log",
      true,
      SIGINT});
  wait_until([&] { return PQstatus((session_ = open_session()).get()) == CONNECTION_OK; },
             "PostgreSQL");
  query(postgres_schema);
  Random random = seeded(1);
  std::string rows;
  for (std::size_t key = 0; key < key_count; ++key) {
    rows += fmt::format("{}('{}', 0, '{}')", key == 0 ? "" : ",", service_key(key),
                        random_config(random));
  }
  query("INSERT INTO settings VALUES " + rows);
  settle();
}

PostgresServer::Session PostgresServer::open_session() const {
  return {
      PQconnectdb(
          fmt::format("host=127.0.0.1 port={} user=bench dbname=postgres sslmode=disable", port_)
              .c_str()),
      PQfinish};
}

std::string PostgresServer::query(const std::string& sql) {
  const Rows rows(PQexec(session_.get(), sql.c_str()), PQclear);
  require(PQresultStatus(rows.get()) != PGRES_FATAL_ERROR, PQerrorMessage(session_.get()));
  return PQntuples(rows.get()) > 0 ? PQgetvalue(rows.get(), 0, 0) : "";
}

Connect PostgresServer::connect(Work work, Audit audit) {
  return [=, this](std::size_t clients) {
    Links links;
    while (links.size() < clients)
      links.push_back(std::make_unique<PreparedLink>(*this, work, audit));
    return links;
  };
}

void PostgresServer::settle() {
  query("VACUUM (FREEZE, ANALYZE)");
  query("CHECKPOINT");
}

void PostgresServer::fill_history(std::size_t events) {
  Random random = seeded(2);
  query("COPY to_chain FROM STDIN");
  for (history_ = 0; history_ < events; ++history_) {
    const std::string row =
        fmt::format("{}\t{}\t{}\t{}\n", history_ + 1,
                    service_key(history_ < key_count ? history_ : random() % key_count),
                    postgres_actor, random_config(random));
    PQputCopyData(session_.get(), row.data(), static_cast<int>(row.size()));
  }
  PQputCopyEnd(session_.get(), nullptr);
  query("CALL fill_chain(); DROP TABLE to_chain");
  require(query("SELECT count(*) FROM chained") == std::to_string(events),
          "the chain is not whole");
  settle();
}

std::uint64_t PostgresServer::bytes_on_disk() {
  return std::stoull(query("SELECT pg_total_relation_size('chained')"));
}

double PostgresServer::seconds_to_rebuild() {
  query("DROP INDEX chained_by_key");
  const double seconds = seconds_of([&] {
    query(R"(CREATE TABLE latest AS SELECT key, seq, config FROM chained
               WHERE seq IN (SELECT max(seq) FROM chained GROUP BY key);
             ALTER TABLE latest ADD PRIMARY KEY (key);
             CREATE INDEX chained_by_key ON chained (key, seq);
             CREATE INDEX chained_by_actor ON chained (actor, seq))");
  });
  query("DROP TABLE latest; DROP INDEX chained_by_actor");
  return seconds;
}

double PostgresServer::seconds_to_verify() {
  const auto time = [&](const std::string& count_broken) {
    return seconds_of([&] { require(query(count_broken) == "0", "the chain is broken"); });
  };
  // The second form can use both cores.
  return std::min(
      time(
          R"(SELECT count(*) FROM (SELECT *, lag(hash, 1, '') OVER (ORDER BY seq) AS previous FROM chained) AS each
              WHERE hash <> link(previous, at, key, actor, config))"),
      time(
          R"(SELECT count(*) FROM chained AS each LEFT JOIN chained AS before ON before.seq = each.seq - 1
              WHERE each.hash <> link(coalesce(before.hash, ''), each.at, each.key, each.actor, each.config))"));
}

}  // namespace settled::bench
