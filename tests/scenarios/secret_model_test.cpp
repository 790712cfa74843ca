#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <random>
#include <thread>

#include "ledger/json/write.h"
#include "tests/scenarios/deployment.h"

namespace settled::testing {
namespace {

// One resource, `vault/a`, and an app that may see its secrets.
class Vault : public ::testing::Test {
 protected:
  void SetUp() override {
    apply(owner, "kind/vault",
          json::parse_trusted(R"({"schema":{"properties":{"blob":{"x-secret":true}}}})"));
    apply(owner, "limits",
          json::Object{{"agentRequestsPerMinute", 10'000}, {"agentApplyBurst", 10'000}});
    apply(owner, "change-control", json::Object{{"rules", json::Array()}});
    apply(owner, "vault/a", model);
    app = json::text(call(owner, "create_key",
                          {{"class", "app"}, {"name", "app"}, {"reveal", json::Array{"vault/"}}}),
                     "key");
  }

  // Every secret of these tests ends in the same word, where no preview reaches.
  static std::string nth_secret(std::size_t n) { return fmt::format("{:020}-hidden", n); }

  json::Value call(const std::string& key, std::string_view capability, json::Value arguments) {
    json::Value answer = deployment.call(key, capability, std::move(arguments));
    EXPECT_EQ(json::member(answer, "error"), nullptr) << json::compact(answer);
    EXPECT_FALSE(json::compact(answer).contains("hidden")) << json::compact(answer);
    return answer;
  }

  // Returns the action.
  std::string apply(const std::string& key, std::string_view resource, const json::Value& config) {
    json::Object batch;
    batch[resource] = config;
    call(key, "plan_settings", Deployment::plan_arguments(batch));
    const json::Value answer = call(key, "apply_settings", deployment.apply_arguments(key, batch));
    return std::string(json::text(answer.at("applied").at(0), "action"));
  }

  void set_secret(const std::string& path, const std::string& value) {
    call(owner, "set_secret", {{"key", "vault/a"}, {"path", path}, {"value", value}});
  }

  json::Value masked() {
    const json::Value answer = call(agent, "get_settings", {{"kinds", json::Array{"vault"}}});
    return answer.at("resources").at(0).at("config");
  }

  void expect_revealed_as_modelled() {
    const json::Value answer =
        deployment.call(app, "reveal_settings", {{"keys", json::Array{"vault/a"}}});
    EXPECT_EQ(json::canonical(answer.at("resources").at(0).at("config")), json::canonical(model));
  }

  Deployment deployment;
  std::string owner{json::text(deployment.founded(), "ownerKey")};
  std::string agent{json::text(deployment.founded(), "agentKey")};
  std::string app;
  json::Value model = json::Object{{"users", json::Array()}};  // The config in clear.
};

// Each edit is made twice, to the masked config that is sent and to the model.
class SecretModel : public Vault, public ::testing::WithParamInterface<unsigned> {
 protected:
  using Edit = std::function<void(json::Object&)>;

  std::string random_field() { return std::array{"password", "apiKey", "blob"}.at(random() % 3); }

  Edit edit_without_new_secrets() {
    const std::size_t n = random() % 1000;
    const std::string from = random_field();
    const std::string to = random_field();
    const auto choice = random() % 6;
    return [=](json::Object& config) {
      json::Array& users = config["users"].as_array();
      if (choice == 0) config["url"] = fmt::format("https://h{}.example.com", n % 3);
      if (choice == 1) config.erase(from);
      if (choice == 2 && config.contains(from)) config[to] = json::Value(config[from]);
      if (choice < 3 || users.empty()) return;
      auto* const chosen = users.begin() + (n % users.size());
      if (choice == 3) std::ranges::rotate(users, chosen);
      if (choice == 4) users.erase(chosen);
      if (choice == 5) users.push_back(json::Value(*chosen));
    };
  }

  Edit edit_with_a_new_secret() {
    const std::string secret = nth_secret(random() % 50);
    const std::string field = random_field();
    const auto choice = random() % 3;
    return [=](json::Object& config) {
      json::Array& users = config["users"].as_array();
      if (choice == 0) config[field] = secret;
      if (choice == 1) config[field] = json::Object{{secret, secret}};
      if (choice == 2) users.insert(users.begin(), json::Object{{"pin", secret}});
    };
  }

  void take_random_step() {
    const auto choice = random() % 6;
    if (choice == 0) {
      const std::string field = random() % 2 == 0 ? "neutral" : random_field();
      const std::string secret = nth_secret(random() % 50);
      set_secret("/" + field, secret);
      model.as_object()[field] = secret;
    } else if (choice == 1) {
      edit_with_a_new_secret()(model.as_object());
      apply(owner, "vault/a", model);
      EXPECT_EQ(apply(app, "vault/a", model), "unchanged");
    } else {
      const bool by_person = choice <= 3;
      const Edit edit = by_person ? edit_with_a_new_secret() : edit_without_new_secrets();
      json::Value sent = masked();
      edit(sent.as_object());
      edit(model.as_object());
      apply(by_person ? owner : agent, "vault/a", sent);
    }
  }

  std::mt19937 random{GetParam()};
};

TEST_P(SecretModel, RevealEqualsTheModelAndNoOtherAnswerHoldsASecret) {
  for (int step = 1; step <= 100 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    take_random_step();
    if (step == 50) deployment.restart_without_projections();
    expect_revealed_as_modelled();
  }
  call(owner, "get_history", {{"type", "batch"}, {"limit", 200}});
}

INSTANTIATE_TEST_SUITE_P(Seeds, SecretModel, ::testing::Values(1, 2, 3));

// Each call opens the secrets of the calls before it, some of which are not synced yet.
TEST_F(Vault, KeepsEverySecretOfConcurrentCalls) {
  constexpr std::size_t callers = 16;
  constexpr std::size_t secrets = 160;
  for (std::size_t n = 0; n < secrets; ++n)
    model.as_object()[fmt::format("f{}", n)] = nth_secret(n);
  {
    std::vector<std::jthread> threads;
    threads.reserve(callers);
    for (std::size_t first = 0; first < callers; ++first) {
      threads.emplace_back([this, first] {
        for (std::size_t n = first; n < secrets; n += callers) {
          set_secret(fmt::format("/f{}", n), nth_secret(n));
        }
      });
    }
  }
  expect_revealed_as_modelled();
  deployment.restart_without_projections();
  expect_revealed_as_modelled();
}

}  // namespace
}  // namespace settled::testing
