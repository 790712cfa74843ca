// Parcels are random, and so do not fit a transcript.
#include <gtest/gtest.h>

#include "ledger/json/write.h"
#include "tests/scenarios/deployment.h"

namespace settled::testing {
namespace {

class Parcels : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(apply(owner, "kind/doc", json::Object{{"schema", json::Object()}}), "create");
    saved = sealed(clear);
  }

  static json::Object batch_of(std::string_view resource, const json::Value& config) {
    json::Object batch;
    batch[resource] = config;
    return batch;
  }

  // What a saved plan holds for `doc/a`.
  json::Object sealed(const json::Value& config) {
    json::Object arguments = Deployment::plan_arguments(batch_of("doc/a", config));
    arguments["seal"] = true;
    const json::Value plan = deployment.call(owner, "plan_settings", std::move(arguments));
    EXPECT_FALSE(json::compact(plan).contains("hunter"));
    return plan.at("changes").at(0).at("config").as_object();
  }

  // The action, or the refusal's code.
  std::string apply(std::string_view key, std::string_view resource, const json::Value& config) {
    const json::Value answer = deployment.call(
        key, "apply_settings", deployment.apply_arguments(key, batch_of(resource, config)));
    const json::Array& applied = json::items(answer, "applied");
    return std::string(applied.empty() ? json::text(answer, "code")
                                       : json::text(applied[0], "action"));
  }

  static constexpr std::string_view refused = "SECRET_ARGUMENT_REFUSED";
  Deployment deployment;
  std::string owner{json::text(deployment.founded(), "ownerKey")};
  json::Value clear =
      json::parse_trusted(R"({"host":"db1","password":"hunter2","users":[{"pin":"hunter3"}]})");
  json::Object saved;
};

TEST_F(Parcels, ApplyAsTheClearConfigWouldEvenAfterARestart) {
  deployment.restart();
  EXPECT_EQ(apply(owner, "doc/a", saved), "create");
  EXPECT_EQ(apply(owner, "doc/a", clear), "unchanged");
  EXPECT_EQ(apply(owner, "doc/a", saved), "unchanged");
}

TEST_F(Parcels, StandOnlyForNewSecrets) {
  ASSERT_EQ(apply(owner, "doc/a", clear), "create");
  clear.at("password") = "hunter4";
  const json::Object next = sealed(clear);
  EXPECT_TRUE(json::text(next.at("password"), "ref").starts_with("sealed:"));
  EXPECT_EQ(json::text(next.at("users").at(0).at("pin"), "ref"), "4.2");
  EXPECT_EQ(apply(owner, "doc/a", next), "update");
  EXPECT_EQ(apply(owner, "doc/a", clear), "unchanged");
}

TEST_F(Parcels, ApplyBesideARedefinitionThatCouldNotSeeAStoredSecretsAddress) {
  ASSERT_EQ(apply(owner, "doc/a",
                  json::parse_trusted(R"({"conn":"x","jwt":{"issuer":"https://x.example.com"}})")),
            "create");
  json::Object batch = json::parse_trusted(R"({"doc/a":{"conn":"x","jwt":{"masked":true}},
      "kind/doc":{"schema":{"properties":{"conn":{"x-secret":true}}}}})")
                           .as_object();
  json::Object arguments = Deployment::plan_arguments(batch);
  arguments["seal"] = true;
  batch["doc/a"] =
      deployment.call(owner, "plan_settings", arguments).at_pointer("/changes/0/config");
  EXPECT_EQ(
      json::text(deployment.call(owner, "apply_settings", deployment.apply_arguments(owner, batch)),
                 "code"),
      "");
}

TEST_F(Parcels, OpenOnlyForTheirOwnResourcePlaceAndAddresses) {
  EXPECT_EQ(apply(owner, "doc/b", saved), refused);
  json::Object moved = saved;
  moved["apiKey"] = saved.at("password");
  EXPECT_EQ(apply(owner, "doc/a", moved), refused);
  saved["host"] = "db2";
  EXPECT_EQ(apply(owner, "doc/a", saved), refused);
}

TEST_F(Parcels, OpenNeitherForAnAgentNorInAnotherTenant) {
  EXPECT_EQ(apply(json::text(deployment.founded(), "agentKey"), "doc/a", saved), refused);
  const json::Value other =
      deployment.call(owner, "create_tenant", {{"name", "other"}, {"owner", "o@example.com"}});
  const std::string_view stranger = json::text(other, "ownerKey");
  ASSERT_EQ(apply(stranger, "kind/doc", json::Object{{"schema", json::Object()}}), "create");
  EXPECT_EQ(apply(stranger, "doc/a", saved), refused);
}

TEST_F(Parcels, AreRefusedOnceAltered) {
  json::Value& ref = saved.at("password").at("ref");
  char& letter = ref.as_string().at(100);
  letter = letter == 'A' ? 'B' : 'A';
  EXPECT_EQ(apply(owner, "doc/a", saved), refused);
}

}  // namespace
}  // namespace settled::testing
