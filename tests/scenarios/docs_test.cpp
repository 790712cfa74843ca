#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <set>

#include "tests/scenarios/deployment.h"

namespace settled::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// Every quoted word of capitals and underscores in the catalog and the rules.
std::set<std::string> refusal_codes_in_sources() {
  const RE2 quoted_code(R"re("([A-Z]+(?:_[A-Z]+)+)")re");
  std::set<std::string> codes{"FORBIDDEN"};
  for (const char* folder :
       {SETTLED_SOURCE_DIR "/ledger/catalog", SETTLED_SOURCE_DIR "/ledger/rules"}) {
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      const std::string source = read_file(file.path());
      re2::StringPiece rest(source);
      for (std::string code; RE2::FindAndConsume(&rest, quoted_code, &code);) codes.insert(code);
    }
  }
  return codes;
}

class DocsTest : public ::testing::Test {
 protected:
  // What an agent reads. Fails the test if the answer is longer than the tool promises.
  std::string docs(json::Object arguments = {}) {
    const json::Value answer = deployment.call(json::text(deployment.founded(), "agentKey"),
                                               "get_docs", std::move(arguments));
    EXPECT_LE(json::compact(answer).size(), 100'000U);
    return std::string(json::text(answer, "docs"));
  }

  // Defines `<prefix>1` and so on. Their schemas are all quotes, which an answer has to escape.
  void define_kinds(std::string_view prefix, int count, std::size_t quotes) {
    json::Object batch;
    for (int i = 1; i <= count; ++i) {
      batch[fmt::format("kind/{}{}", prefix, i)] =
          json::Object{{"schema", json::Object{{"description", std::string(quotes, '"')}}}};
    }
    const std::string_view owner = json::text(deployment.founded(), "ownerKey");
    const json::Value answer =
        deployment.call(owner, "apply_settings", deployment.apply_arguments(owner, batch));
    ASSERT_EQ(json::text(answer, "error"), "");
  }

  Deployment deployment;
};

TEST_F(DocsTest, NameEveryRefusalThatTheRulesCanGiveAnAgent) {
  // These come from kinds that an agent is refused before their own checks run.
  const std::set<std::string> for_people{"KIND_MISFITS",      "KIND_NAME_RESERVED",
                                         "LAST_OWNER",        "MEMBER_EMAIL_TAKEN",
                                         "TOO_MANY_WEBHOOKS", "WEBHOOK_ENDPOINT_INVALID"};
  const std::set<std::string> codes = refusal_codes_in_sources();
  ASSERT_TRUE(codes.contains("SETTINGS_STALE") && codes.contains("PROVIDER_NAME_RESERVED"));
  const std::string text = docs();
  for (const std::string& code : codes) {
    EXPECT_TRUE(for_people.contains(code) || text.contains("`" + code + "`")) << code;
  }
}

TEST_F(DocsTest, DescribeEveryBuiltInKindHoweverManyOthersThereAre) {
  const json::Value catalog =
      deployment.call(json::text(deployment.founded(), "agentKey"), "get_settings", json::Object());
  define_kinds("large", 40, 1000);
  define_kinds(std::string(60, 'n'), 1000, 100);

  const std::string text = docs();
  for (const json::Value& kind : json::items(catalog, "kinds")) {
    EXPECT_TRUE(text.contains(fmt::format("\n### {}\n", json::text(kind, "kind")))) << kind;
  }
  EXPECT_TRUE(text.contains("\n#### governance/password_policy\n"));
  EXPECT_TRUE(text.contains("\n### large1\n"));
}

TEST_F(DocsTest, NameTheKindsThatDoNotFitAndDescribeOneOnRequest) {
  define_kinds("large", 9, 5000);
  const std::string all = docs();
  EXPECT_FALSE(all.contains("### large9"));
  EXPECT_THAT(all.substr(all.find("## More kinds")), HasSubstr(" large9"));

  const std::string one = docs({{"kind", "large9"}});
  EXPECT_THAT(one, HasSubstr("### large9"));
  EXPECT_THAT(one, Not(HasSubstr("### large1")));
  EXPECT_THAT(docs({{"kind", "governance"}}), HasSubstr("#### governance/skill_sharing"));
}

TEST_F(DocsTest, PointToADefinitionThatIsTooLongOnItsOwn) {
  define_kinds("huge", 1, 30'000);
  EXPECT_THAT(docs({{"kind", "huge1"}}), HasSubstr(R"({"kinds": ["kind"], "ids": ["huge1"]})"));
}

TEST_F(DocsTest, RefuseAnUnknownKind) {
  const json::Value answer = deployment.call(json::text(deployment.founded(), "agentKey"),
                                             "get_docs", json::Object{{"kind", "nonsense"}});
  EXPECT_EQ(json::text(answer, "code"), "INVALID_ARGUMENTS");
}

}  // namespace
}  // namespace settled::testing
