#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "tests/scenarios/deployment.h"

namespace settled::testing {
namespace {

// Random batches, and a model that simply keeps a copy of everything after each event.
class Model : public ::testing::TestWithParam<unsigned> {
 protected:
  static constexpr unsigned key_count = 8;
  static std::string nth_key(std::size_t n) { return fmt::format("item/{}/{}", n % 2, n); }

  void SetUp() override {
    const json::Value batch =
        json::parse_trusted(R"({"kind/item":{"schema":{"properties":{"v":{"type":"integer"}}}}})");
    const json::Value answer =
        call("apply_settings", deployment.apply_arguments(owner, batch.as_object()));
    states.resize(answer.at("seq").to_number<Seq>() + 1);
  }

  json::Value call(std::string_view capability, json::Value arguments) {
    return deployment.call(owner, capability, std::move(arguments));
  }

  void apply_random_batch() {
    json::Object batch;
    for (auto left = 1 + random() % 4; left > 0; --left) {
      json::Value& config = batch[nth_key(random() % key_count)];
      config =
          random() % 3 == 0 ? json::Value() : json::Object{{"v", static_cast<int>(random() % 3)}};
    }
    const auto fault = random() % 8;
    if (fault == 0) batch.begin()->value() = json::Object{{"v", "no integer"}};
    json::Object arguments = deployment.apply_arguments(owner, batch);
    if (fault == 1) arguments["expected"].at(batch.begin()->key()) = "stale";
    const bool stops = fault <= 1;

    const Seq seq = states.size();
    Settings next = states.back();
    for (const auto& [name, config] : batch) {
      const std::string key(name);
      const std::string before = next.contains(key) ? next[key].config : "null";
      const std::string after = json::compact(config);
      std::string action = before == "null" ? "create" : "update";
      if (after == "null") action = "delete";
      if (after == before) action = "unchanged";
      if (stops) action = "stopped";
      histories[key].insert(0, fmt::format("{} {}\n", seq, action));
      if (action == "create" || action == "update") next[key] = {seq, after};
      if (action == "delete") next.erase(key);
    }
    states.push_back(std::move(next));

    const json::Value answer = call("apply_settings", std::move(arguments));
    EXPECT_EQ(answer.at("seq").to_number<Seq>(), seq);
    EXPECT_EQ(json::member(answer, "error") != nullptr, stops);
  }

  void expect_state(Seq seq, bool with_at) {
    std::string expected;
    for (const auto& [key, stored] : states[seq]) {
      expected += fmt::format("{} {} {}\n", key, stored.revision, stored.config);
    }
    json::Object arguments{{"kinds", json::Array{"item"}}};
    if (with_at) arguments["at"] = seq;
    const json::Value answer = call("get_settings", std::move(arguments));
    std::string read;
    for (const json::Value& each : answer.at("resources").as_array()) {
      read += fmt::format("{} {} {}\n", json::text(each, "key"), each.at("revision").as_int64(),
                          json::compact(each.at("config")));
    }
    EXPECT_EQ(read, expected) << "after event " << seq;
  }

  std::string read_history(const std::string& key) {
    std::string read;
    json::Object arguments{{"key", key}, {"limit", 7}};
    do {
      const json::Value page = call("get_history", arguments);
      for (const json::Value& event : page.at("events").as_array()) {
        std::string_view action = json::text(event, "outcome");
        for (const json::Value& change : json::items(event, "applied")) {
          if (json::text(change, "key") == key) action = json::text(change, "action");
        }
        read += fmt::format("{} {}\n", event.at("seq").as_int64(), action);
      }
      arguments["cursor"] = page.at("nextCursor");
    } while (!arguments["cursor"].is_null());
    return read;
  }

  struct Stored {
    Seq revision;
    std::string config;
  };
  using Settings = std::map<std::string, Stored>;

  Deployment deployment;
  std::string owner{json::text(deployment.founded(), "ownerKey")};
  std::mt19937 random{GetParam()};
  std::vector<Settings> states;  // By seq.
  std::map<std::string, std::string> histories;
};

TEST_P(Model, AgreesOnCurrentAndPastReadsAndOnHistory) {
  for (int step = 1; step <= 150 && !HasFailure(); ++step) {
    apply_random_batch();
    if (step == 50) deployment.restart_without_projections();
    if (step == 100) deployment.restart();
    expect_state(states.size() - 1, false);
    expect_state(random() % states.size(), true);
  }
  for (Seq seq = 0; seq < states.size(); ++seq) expect_state(seq, true);
  for (const auto& [key, history] : histories) EXPECT_EQ(read_history(key), history) << key;
}

INSTANTIATE_TEST_SUITE_P(Seeds, Model, ::testing::Values(1, 2, 3));

}  // namespace
}  // namespace settled::testing
