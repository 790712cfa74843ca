#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>

#include "bench/compare/etcd_server.h"
#include "bench/compare/postgres_server.h"
#include "bench/compare/report.h"
#include "bench/compare/settled_server.h"

// Runs the same work on settled, PostgreSQL and etcd. docs/performance.md has the method.
namespace settled::bench {
namespace {

struct Options {
  std::filesystem::path program;
  std::filesystem::path scratch;
  double seconds = 30;
  std::size_t events = 1'000'000;
};

constexpr std::size_t settled_clients = 64;

using Counts = std::vector<std::size_t>;
const Counts any_count{2, 4, 8, 16, 32, 64, 128, 256};

// Finds a system's best number of clients and of generator threads by short trials, which also warm
// it up.
Load best_load(const Connect& connect, const Counts& counts, const Options& options) {
  Load best;
  double fastest = 0;
  for (const std::size_t clients : counts) {
    for (std::size_t threads = 1; threads <= std::min<std::size_t>(clients, 2); ++threads) {
      const Load trial{.clients = clients, .threads = threads, .seconds = options.seconds / 30};
      const double rate = drive(connect, trial).per_second;
      if (rate > fastest) best = trial;
      fastest = std::max(fastest, rate);
    }
  }
  return best;
}

Throughput sustained(const Connect& connect, Load load, double seconds) {
  sync();
  load.seconds = seconds;
  return drive(connect, load);
}

// A machine's speed drifts, so the systems take turns, and each gets the median of its five runs.
template <class Figure, class Rank = std::identity>
void take_turns(const std::vector<std::pair<Figure*, std::function<Figure()>>>& contenders,
                Rank rank = {}) {
  constexpr std::size_t rounds = 5;
  std::vector<std::array<Figure, rounds>> runs(contenders.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) runs[i].at(round) = contenders[i].second();
  }
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    std::ranges::sort(runs[i], {}, rank);
    *contenders[i].first = runs[i][rounds / 2];
  }
}

class Comparison {
 public:
  explicit Comparison(const Options& options)
      : options_(options),
        postgres_(options.scratch / "postgres"),
        etcd_(options.scratch / "etcd") {}

  void measure_current_settings() {
    SettledServer settled(options_.program, options_.scratch / "settled",
                          SettledServer::Reasons::none);
    fmt::print(stderr, "Reads\n");
    race({{&of_settled_.reads, settled.connect(Work::read)},
          {&of_postgres_.reads, postgres_.connect(Work::read)},
          {&of_etcd_.reads, etcd_.connect(Work::read)}});

    fmt::print(stderr, "Applies from one client\n");
    const Connect settled_writes = settled.connect(Work::write);
    const Connect postgres_writes = postgres_.connect(Work::write);
    const Connect etcd_writes = etcd_.connect(Work::write);
    race({{&of_settled_.lone_applies, settled_writes, {1}},
          {&of_postgres_.lone_applies, postgres_writes, {1}},
          {&of_etcd_.lone_applies, etcd_writes, {1}}});

    fmt::print(stderr, "Applies from many clients\n");
    const auto at_best = [&](const Connect& connect, const Counts& counts, double share_of_time) {
      return sustained(connect, best_load(connect, counts, options_),
                       options_.seconds * share_of_time);
    };
    constexpr double third = 1.0 / 3;
    const Connect chained_writes = postgres_.connect(Work::write, PostgresServer::Audit::chained);
    of_postgres_.other_applies = at_best(chained_writes, {2, 4, 8}, third);
    postgres_.settle();
    of_postgres_.applies_at_64 = at_best(postgres_writes, {settled_clients}, third);
    of_postgres_.applies = at_best(postgres_writes, any_count, 1);
    postgres_.settle();
    of_settled_.applies = at_best(settled_writes, {settled_clients}, 1);
    of_settled_.other_applies =
        at_best(settled.connect(Work::write, SettledServer::Via::mcp), {settled_clients}, 1);
    of_etcd_.applies = at_best(etcd_writes, any_count, 1);
    of_etcd_.applies_at_64 = at_best(etcd_writes, {settled_clients}, third);
  }

  void measure_history() {
    fmt::print(stderr, "Writing histories of {} events\n", options_.events);
    SettledServer with_reasons(options_.program, options_.scratch / "reasons",
                               SettledServer::Reasons::on_each_apply);
    of_settled_.bytes_with_reason = fill(with_reasons);
    SettledServer settled(options_.program, options_.scratch / "history",
                          SettledServer::Reasons::none);
    of_settled_.bytes_per_event = fill(settled);
    postgres_.fill_history(options_.events);
    of_postgres_.bytes_per_event = per_event(postgres_.bytes_on_disk());

    fmt::print(stderr, "Past reads\n");
    settled.start();
    race({{&of_settled_.past_reads, settled.connect(Work::past_read)},
          {&of_postgres_.past_reads, postgres_.connect(Work::past_read)}});
    settled.stop();

    fmt::print(stderr, "Verify and rebuild\n");
    const auto time_command = [&](const std::string& name) {
      return seconds_of([&] { settled.run_command(name); });
    };
    take_turns<double>(
        {{&of_settled_.full_verify_seconds, [&] { return time_command("verify"); }},
         {&of_postgres_.verify_seconds, [&] { return postgres_.seconds_to_verify(); }},
         {&of_settled_.verify_seconds,
          [&] {
            settled.delete_projections();
            return time_command("verify");
          }},
         {&of_postgres_.rebuild_seconds, [&] { return postgres_.seconds_to_rebuild(); }},
         {&of_settled_.rebuild_seconds, [&] { return time_command("rebuild"); }}});
  }

  std::string table() const { return comparison_table(of_settled_, of_postgres_, of_etcd_); }

 private:
  struct Racer {
    Throughput* figure;
    Connect connect;
    Counts counts = any_count;
  };

  void race(const std::vector<Racer>& racers) const {
    std::vector<std::pair<Throughput*, std::function<Throughput()>>> contenders;
    for (const Racer& racer : racers) {
      const Load load = best_load(racer.connect, racer.counts, options_);
      contenders.emplace_back(racer.figure, [&, load] {
        return sustained(racer.connect, load, options_.seconds / 15);
      });
    }
    take_turns(contenders, &Throughput::per_second);
  }

  // Leaves the server stopped, and returns the size of its whole data folder for each event.
  double fill(SettledServer& server) const {
    drive(server.connect(Work::write),
          {.clients = settled_clients, .requests = options_.events - key_count});
    server.stop();
    return per_event(server.bytes_on_disk());
  }

  double per_event(std::uint64_t bytes) const {
    return static_cast<double>(bytes) / static_cast<double>(options_.events);
  }

  Options options_;
  PostgresServer postgres_;
  EtcdServer etcd_;
  Figures of_settled_;
  Figures of_postgres_;
  Figures of_etcd_;
};

int compare(int count, char** arguments) {
  Options options;
  CLI::App parser("Measures settled beside PostgreSQL and etcd.");
  parser.option_defaults()->always_capture_default();
  parser.add_option("--program", options.program, "The settled program")
      ->required()
      ->check(CLI::ExistingFile);
  parser.add_option("--scratch", options.scratch, "An empty folder on the disk to measure")
      ->required()
      ->check(CLI::ExistingDirectory);
  parser.add_option("--seconds", options.seconds, "Of the longest measurements")
      ->check(CLI::Range(1, 600));
  parser.add_option("--events", options.events, "In the history")
      ->check(CLI::Range(20'000, 100'000'000));
  CLI11_PARSE(parser, count, arguments);

  Comparison comparison(options);
  comparison.measure_current_settings();
  comparison.measure_history();
  fmt::print("\n{}", comparison.table());
  return 0;
}

}  // namespace
}  // namespace settled::bench

// NOLINTNEXTLINE(bugprone-exception-escape): any failure ends the run.
int main(int count, char** arguments) { return settled::bench::compare(count, arguments); }
