#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "bench/workload.h"
#include "ledger/check.h"
#include "ledger/json/parse.h"
#include "ledger/json/write.h"
#include "ledger/log/record.h"
#include "ledger/memo.h"
#include "ledger/rules/plan.h"
#include "projections/fold.h"
#include "projections/store/tail.h"

// What one apply passes through, a step at a time.
namespace settled::bench {
namespace {

std::string sample_config() {
  Random random = seeded(1);
  return random_config(random);
}

// About `bytes` of small objects.
std::string sized_document(std::int64_t bytes) {
  Random random = seeded(1);
  std::string text = "{";
  for (std::size_t i = 0; std::ssize(text) < bytes; ++i)
    text += fmt::format(R"("m{}":{},)", i, random_config(random));
  text.back() = '}';
  return text;
}

class OneService final : public rules::State {
 public:
  rules::Catalog catalog() const override { return rules::Catalog::none; }
  rules::Resource find(std::string_view key) const override {
    if (key == "kind/doc") return {.revision = 1, .config = R"({"schema":{}})"};
    return {.revision = 1, .config = key == "kind/service" ? service_definition : config_};
  }
  void scan(std::string_view /*prefix*/, std::string_view /*from*/,
            const Visitor& /*visit*/) const override {}

 private:
  std::string config_ = sample_config();
};

ledger::Event sample_event(std::string_view key, std::string_view config, Seq seq) {
  ledger::Event event{
      .tenant = 1,
      .seq = seq,
      .time = 1'800'000'000'000'000,
      .request = 1,
      .actor = {.member = "m-0123456789ab", .credential = "k-0123456789ab", .role = Role::owner}};
  event.changes.push_back(
      {.key = key, .config = event.add_part(PartType::config, config), .previous = seq - 1});
  return event;
}

void parse_json(benchmark::State& state) {
  const std::string text = sized_document(state.range());
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(json::parse(text));
  state.SetBytesProcessed(state.iterations() * std::ssize(text));
}

void write_canonical(benchmark::State& state) {
  const std::string text = sized_document(state.range());
  const json::Value value = json::parse_trusted(text);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(json::canonical(value));
  state.SetBytesProcessed(state.iterations() * std::ssize(text));
}

void scan_for_secrets(benchmark::State& state) {
  const std::string text = sized_document(state.range());
  const json::Value value = json::parse_trusted(text);
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(rules::find_secrets(value, {}, rules::SecretNames::count, 1));
  }
  state.SetBytesProcessed(state.iterations() * std::ssize(text));
}

void plan_one_change(benchmark::State& state) {
  const OneService stored;
  const rules::Caller caller{.member = "m", .role = Role::owner};
  Random random = seeded(2);
  const json::Value config = json::parse_trusted(random_config(random));
  for ([[maybe_unused]] auto _ : state) {
    std::vector<rules::ChangeRequest> requests;
    requests.push_back({.kind = "service", .id = service_id(1), .config = config});
    SETTLED_CHECK(rules::plan(stored, caller, std::move(requests), {}).ok());
  }
}

// A config of about range(0) bytes, in which every 100 have a member of this name.
void plan_large_config(benchmark::State& state, std::string_view name) {
  json::Object config;
  for (std::int64_t i = 0; i < state.range() / 100; ++i) {
    config[fmt::format("m{:05}", i)].emplace_object()[name] = fmt::format("{:075}", i);
  }
  const OneService stored;
  const rules::Caller caller{.member = "m", .role = Role::owner};
  for ([[maybe_unused]] auto _ : state) {
    std::vector<rules::ChangeRequest> requests;
    requests.push_back({.kind = "doc", .id = "large", .config = config});
    SETTLED_CHECK(rules::plan(stored, caller, std::move(requests), {}).ok());
  }
}

void make_record(benchmark::State& state) {
  const std::string key = service_key(1);
  const std::string config = sample_config();
  ledger::Frontier tree;
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(
        ledger::Record::make(sample_event(key, config, tree.size() + 1), 1, tree));
  }
}

void load_record(benchmark::State& state) {
  ledger::Frontier tree;
  const auto stored =
      ledger::Record::make(sample_event(service_key(1), sample_config(), 1), 1, tree);
  ledger::Record record;
  for ([[maybe_unused]] auto _ : state) SETTLED_CHECK(record.load(stored.bytes()).has_value());
}

void fold_event(benchmark::State& state) {
  std::vector<std::string> keys(key_count);
  for (std::size_t i = 0; i < key_count; ++i) keys[i] = service_key(i);
  const std::string config = sample_config();
  ledger::Event event = sample_event(keys[0], config, 1);
  projections::Tail tail;
  for ([[maybe_unused]] auto _ : state) {
    if (++event.seq % projections::store_options.tail_events == 0) tail = {};
    event.changes[0].key = keys[(event.seq * 7919) % key_count];
    projections::fold(event, tail);
  }
}

BENCHMARK(parse_json)->Arg(120)->Arg(100 << 10)->Arg(1 << 20);
BENCHMARK(write_canonical)->Arg(120)->Arg(100 << 10)->Arg(1 << 20);
BENCHMARK(scan_for_secrets)->Arg(120)->Arg(100 << 10)->Arg(1 << 20);
BENCHMARK(plan_one_change);
BENCHMARK_CAPTURE(plan_large_config, no_secrets, "greeting")->Arg(100 << 10)->Arg(1 << 20);
BENCHMARK_CAPTURE(plan_large_config, secrets, "password")->Arg(100 << 10)->Arg(1 << 20);
BENCHMARK(make_record);
BENCHMARK(load_record);
BENCHMARK(fold_event);

}  // namespace
}  // namespace settled::bench
