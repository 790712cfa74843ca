#include <gtest/gtest.h>

#include <map>

#include "tests/scenarios/deployment.h"

namespace settled::testing {
namespace {

// Each capability's calls that would show the other tenant's data, if anything did. All that
// tenant's text holds "hidden".
const std::map<std::string_view, std::vector<std::string_view>> probes{
    {"get_settings",
     {"{}",
      R"({"kinds":["service","kind","member","access-key","governance","branding","limits"]})",
      R"({"kinds":["service"],"ids":["api"],"at":3})", R"({"kinds":["vault"]})",
      R"({"kinds":["service"],"cursor":"service:3."})", R"({"kinds":["tenant"]})"}},
    {"plan_settings", {R"({"changes":[{"kind":"service","id":"api","op":"set","config":{}},
                     {"kind":"kind","id":"service","op":"delete"},
                     {"kind":"member","id":"ann","op":"delete"}]})"}},
    {"apply_settings", {R"({"changes":[{"kind":"service","id":"api","op":"delete"}],
          "expected":{"service/api":null},"idempotencyKey":"once"})"}},
    {"get_docs", {"{}", R"({"topic":"history"})"}},
    {"get_history",
     {"{}", R"({"key":"service/api"})", R"({"kind":"tenant"})", R"({"actor":"ann@example.com"})"}},
    {"diff_settings", {R"({"from":0})", R"({"from":0,"keys":["service/api"]})"}},
    {"blame_setting", {R"({"key":"service/api"})", R"({"key":"member/ann"})"}},
    {"plan_revert",
     {R"({"to":2})", R"({"undo":[3]})", R"({"credential":"ann@example.com","since":1})"}},
    {"get_activity", {R"({"from":"2000-01-01","to":"2999-01-01","buckets":1})"}},
    {"get_checkpoint", {"{}"}},
    {"get_proof", {R"({"seq":1})", R"({"seq":3})", R"({"seq":4})", R"({"fromSize":1})"}},
    {"list_proposals", {"{}", R"({"status":"pending"})", R"({"id":"p-6"})"}},
    {"decide_proposal", {R"({"id":"p-6","decision":"approve"})"}},
    {"withdraw_proposal", {R"({"id":"p-6"})"}},
    {"get_kind", {R"({"kind":"service"})", R"({"kind":"governance"})"}},
    {"set_secret", {R"({"key":"service/api","path":"/token","value":"mine"})"}},
    {"reveal_settings", {R"({"keys":["service/api"]})"}},
    {"upload_branding_image", {R"({"filename":"logo.svg","content":"PHN2Zz48L3N2Zz4="})"}},
    {"get_branding_image", {R"({"filename":"other.svg"})"}},
    {"create_key", {R"({"class":"person","name":"n","member":"ann@example.com"})"}},
    {"revoke_key", {R"({"id":"OTHER_KEY_ID"})"}},
    {"list_keys", {"{}"}},
    {"invite_member", {R"({"member":"ann@example.com"})"}},
    {"create_tenant", {R"({"name":"acme","owner":"eve@example.com"})"}},
};

class Isolation : public ::testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    watcher = json::text(deployment.founded(), "ownerKey");
    other = json::text(deployment.call(watcher, "create_tenant",
                                       {{"name", "globex"}, {"owner", "boss@example.com"}}),
                       "ownerKey");
    if (GetParam()) std::swap(watcher, other);
    apply(watcher, R"({"kind/service":{"schema":{}}})", "mine");
  }

  void apply(const std::string& key, std::string_view batch, std::string_view reason) {
    json::Object arguments =
        deployment.apply_arguments(key, json::parse_trusted(batch).as_object());
    arguments["reason"] = reason;
    if (key == other) arguments["idempotencyKey"] = "once";
    ASSERT_EQ(json::text(deployment.call(key, "apply_settings", arguments), "code"), "");
  }

  std::string probe(std::string_view capability, std::string_view arguments) {
    json::Value answer = deployment.call(watcher, capability, json::parse_trusted(arguments));
    answer.as_object().erase("requestId");
    return json::compact(answer);
  }

  std::vector<std::string> all_reads() {
    std::vector<std::string> answers;
    for (const api::Capability& row : api::capabilities()) {
      if (!row.reads()) continue;
      for (const auto arguments : probes.at(row.name))
        answers.push_back(probe(row.name, arguments));
    }
    return answers;
  }

  Deployment deployment;
  std::string watcher;
  std::string other;
};

TEST_P(Isolation, NoCapabilityShowsOrChangesAnotherTenant) {
  for (const api::Capability& row : api::capabilities()) {
    ASSERT_TRUE(probes.contains(row.name)) << "add probes for " << row.name;
  }
  const std::vector<std::string> before = all_reads();
  apply(other,
        R"({"kind/service":{"schema":{},"description":"hidden"},"kind/vault":{"schema":{}},
            "service/api":{"v":"hidden"},"service/hidden":{},"limits":{},"branding":{},
            "member/ann":{"email":"ann@example.com","name":"hidden","role":"admin"}})",
        "hidden");
  const json::Value key =
      deployment.call(other, "create_key", {{"class", "app"}, {"name", "hidden"}});
  ASSERT_TRUE(deployment
                  .call(other, "upload_branding_image",
                        {{"filename", "other.svg"}, {"content", "PHN2Zz48L3N2Zz4="}})
                  .as_object()
                  .contains("applied"));
  const json::Value held = deployment.call(
      other, "apply_settings",
      deployment.apply_arguments(
          other, json::parse_trusted(R"({"governance/login_policy":{"trustedProxies":["hidden"]}})")
                     .as_object()),
      Channel::mcp);
  ASSERT_EQ(held.at_pointer("/data/proposal"), "p-6");
  EXPECT_EQ(all_reads(), before);

  const std::string checkpoint =
      json::compact(deployment.call(other, "get_checkpoint", json::Object()));
  const std::map<std::string_view, std::string_view> outcomes{
      {"apply_settings", R"("action":"unchanged")"},
      {"decide_proposal", "PROPOSAL_NOT_FOUND"},
      {"withdraw_proposal", "PROPOSAL_NOT_FOUND"},
      {"set_secret", "SETTINGS_NOT_FOUND"},
      {"reveal_settings", "FORBIDDEN"},
      {"upload_branding_image", R"("action":"create")"},
      {"create_key", "MEMBER_NOT_FOUND"},
      {"revoke_key", "KEY_NOT_FOUND"},
      {"invite_member", "MEMBER_NOT_FOUND"},
      {"create_tenant", GetParam() ? "FORBIDDEN" : "TENANT_EXISTS"}};
  for (const api::Capability& row : api::capabilities()) {
    for (const std::string_view written : probes.at(row.name)) {
      std::string arguments(written);
      if (const auto at = arguments.find("OTHER_KEY_ID"); at != std::string::npos) {
        arguments.replace(at, std::string_view("OTHER_KEY_ID").size(), json::text(key, "id"));
      }
      const std::string answer = probe(row.name, arguments);
      EXPECT_FALSE(answer.contains("hidden")) << row.name << ": " << answer;
      if (row.reads()) continue;
      EXPECT_TRUE(answer.contains(outcomes.at(row.name))) << row.name << ": " << answer;
    }
  }
  EXPECT_EQ(json::compact(deployment.call(other, "get_checkpoint", json::Object())), checkpoint);
}

TEST_P(Isolation, AKeyWorksOnlyWithItsOwnTenantsNumber) {
  constexpr std::size_t prefix_and_tenant = 12;
  const std::string spliced =
      other.substr(0, prefix_and_tenant) + watcher.substr(prefix_and_tenant);
  EXPECT_EQ(json::text(deployment.call(spliced, "get_settings", json::Object()), "code"),
            "INVALID_KEY");
}

INSTANTIATE_TEST_SUITE_P(Tenants, Isolation, ::testing::Bool(), [](const auto& each) {
  return each.param ? "SecondWatchesFirst" : "FirstWatchesSecond";
});

}  // namespace
}  // namespace settled::testing
