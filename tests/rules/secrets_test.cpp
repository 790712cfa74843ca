#include "ledger/rules/secrets.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "ledger/json/parse.h"

namespace settled::rules {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using MarkType = json::Mark::Type;

// Examples are put together at run time, so that no scanner takes this file for a leak.
std::string run_of(std::size_t length) { return std::string(length, 'Q'); }
std::string api_key() { return "sk-" + run_of(16); }

// Each place as "<pointer>: <label>".
std::vector<std::string> places_in(const json::Value& config,
                                   const std::vector<json::Mark>& marks = {},
                                   SecretNames names = SecretNames::count,
                                   std::size_t max_places = 20) {
  std::vector<std::string> lines;
  for (const SecretPlace& place : find_secrets(config, marks, names, max_places)) {
    lines.push_back(place.pointer + ": " + place.label);
  }
  return lines;
}

// `$` in `text` stands for an API key.
json::Value config_of(std::string text) {
  for (auto at = text.find('$'); at != std::string::npos; at = text.find('$')) {
    text.replace(at, 1, api_key());
  }
  return json::parse_trusted(text);
}

json::Value one_member(std::string_view name, json::Value value) {
  json::Object object;
  object[name] = std::move(value);
  return object;
}

TEST(SecretInText, KnowsEachPrefixFromItsLeastLength) {
  const auto expect_shape = [](std::string_view label, std::size_t least,
                               std::initializer_list<std::string> prefixes) {
    for (const std::string& prefix : prefixes) {
      SCOPED_TRACE(prefix);
      EXPECT_EQ(secret_in_text(prefix + run_of(least)), label);
      EXPECT_EQ(secret_in_text("é (" + prefix + run_of(least + 9) + ") and more"), label);
      EXPECT_EQ(secret_in_text(prefix + run_of(least - 1) + " " + run_of(9)), std::nullopt);
      EXPECT_EQ(secret_in_text("x" + prefix + run_of(least)), std::nullopt);
    }
  };
  expect_shape("API key (sk-…)", 16, {"sk-"});
  expect_shape("AWS access key", 12, {"AKIA"});
  expect_shape("Slack token", 10, {"xoxb-", "xoxa-", "xoxp-"});
  expect_shape("GitHub token", 20, {"ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_"});
  expect_shape("bearer token", 20, {"Bearer ", "Bearer\t\n", "Bearer\u00A0"});
  expect_shape("payment key", 16, {"sk_live_", "sk_test_", "rk_live_", "rk_test_"});
  expect_shape("GitLab token", 20, {"glpat-"});
  expect_shape("Google API key", 35, {"AIza"});
}

TEST(SecretInText, KnowsPrivateKeys) {
  for (const std::string type : {"", "RSA ", "OPENSSH ", "ENCRYPTED "}) {
    EXPECT_EQ(secret_in_text("-----BEGIN " + type + "PRIVATE KEY-----\n"), "private key material");
  }
  EXPECT_EQ(secret_in_text("-----BEGIN PUBLIC KEY-----"), std::nullopt);
}

TEST(SecretInText, KnowsWebTokens) {
  const std::string token = fmt::format("eyJ{0}.eyJ{0}.{0}", run_of(8));
  EXPECT_EQ(secret_in_text(token), "web token (JWT)");
  EXPECT_EQ(secret_in_text("id=" + token + ";"), "web token (JWT)");
  EXPECT_EQ(secret_in_text("-" + token), std::nullopt);
  EXPECT_EQ(secret_in_text(token.substr(0, token.size() - 1)), std::nullopt);
}

TEST(SecretInText, KnowsSecretsInAddresses) {
  for (const char* text : {"s://u:p@", "use postgresql+psycopg://app:pa:ss@db/main"}) {
    EXPECT_EQ(secret_in_text(text), "password in an address") << text;
  }
  for (const std::string name : {"apikey", "API_KEY", "api-key", "accessToken", "access_token",
                                 "token", "secret", "password", "sig", "Signature"}) {
    EXPECT_EQ(secret_in_text("https://h/?" + name + "=12345678"), "key in an address") << name;
    EXPECT_EQ(secret_in_text("?a=1&" + name + "=12345678&b"), "key in an address") << name;
    EXPECT_EQ(secret_in_text("?" + name + "=1234567&b=2"), std::nullopt) << name;
  }
}

TEST(SecretInText, LeavesOrdinaryTextAlone) {
  for (const char* text :
       {"", "Never share your password or your API key.", "9f86d081884c7d659a2feaa0c55ad015",
        "task-scheduler-for-the-night-shift", "SK-QQQQQQQQQQQQQQQQ", "ssh://git@host:22/repo",
        "https://host:8080/team/@ann", "redis://user:@host", "https://h/?pagetoken=12345678"}) {
    EXPECT_EQ(secret_in_text(text), std::nullopt) << text;
  }
}

TEST(SecretInText, LabelsByTheFirstRowNotTheFirstPosition) {
  EXPECT_EQ(secret_in_text("s://u:p@h Bearer " + api_key() + run_of(9)), "API key (sk-…)");
}

TEST(SecretInText, ReadsOnPastBytesThatAreNotText) {
  EXPECT_EQ(secret_in_text(std::string("\xFF\0 ", 3) + api_key()), "API key (sk-…)");
}

// A backtracking search would take minutes over these, and run into the test's time limit.
TEST(SecretInText, TakesLinearTimeOverNearMisses) {
  for (const std::string_view piece :
       {".eyJ-eyJ", "@ a://b:", "Bearer    ", "&sig=", "-BEGIN KEY-"}) {
    std::string text;
    while (text.size() < (1U << 20U)) text += piece;
    EXPECT_EQ(secret_in_text(text), std::nullopt) << piece;
    EXPECT_EQ(secret_in_text(text + " " + api_key()), "API key (sk-…)") << piece;
  }
}

TEST(FindSecrets, TakesAnyValueUnderASecretName) {
  for (const std::string name : {"password",
                                 "dbPasswd",
                                 "client_secret",
                                 "X-Api-Key",
                                 "private.key",
                                 "credentialId",
                                 "totp",
                                 "backup codes",
                                 "Ocp-Apim-Subscription-Key",
                                 "PWD",
                                 "Set-Cookie",
                                 "auth",
                                 "iv",
                                 "pin",
                                 "session_id",
                                 "asymmetricKey",
                                 "token",
                                 "refresh_token",
                                 "api\u00A0key",
                                 "é_secret"}) {
    for (const char* value : {R"("x")", "1234", R"({"a":"$"})", "[1]"}) {
      EXPECT_THAT(places_in(one_member(name, config_of(value))),
                  ElementsAre(fmt::format("/{0}: a secret under \"{0}\"", name)));
    }
    for (const char* value : {"null", "true", "false", R"("")", "[]"}) {
      EXPECT_THAT(places_in(one_member(name, config_of(value))), IsEmpty()) << name;
    }
  }
}

TEST(FindSecrets, TakesOnlyStringsUnderOtherTokenNames) {
  EXPECT_THAT(
      places_in(config_of(R"({"botToken":"x","tokenTtl":60,"tokenRules":{"a":"$"}})")),
      ElementsAre(R"(/botToken: a secret under "botToken")", "/tokenRules/a: API key (sk-…)"));
}

TEST(FindSecrets, LeavesOtherNamesAlone) {
  for (const char* name :
       {"", "key", "author", "bypass", "spin", "nip", "maxTokens", "tokenizer", "token_count",
        "tokenUsage", "tokenLimit", "token_type", "prompt_tokens_details", "tokensUsed",
        "tokensLeft", "tokensRemaining"}) {
    EXPECT_THAT(places_in(one_member(name, "some value")), IsEmpty()) << name;
  }
}

TEST(FindSecrets, LeavesReferencesAlone) {
  for (const char* value : {"{{secret}}", "Bearer {{ secrets.api }}", " {{a}}{{b}} {{c}} "}) {
    EXPECT_THAT(places_in(one_member("authorization", value)), IsEmpty()) << value;
  }
  for (const char* value : {"Bearer", "{{a}}hunter2", "hunter{{a}}", "two words {{a}}"}) {
    EXPECT_EQ(places_in(one_member("authorization", value)).size(), 1U) << value;
  }
  EXPECT_THAT(places_in(config_of(R"({"auth":"{{$}}"})")), ElementsAre("/auth: API key (sk-…)"));
}

TEST(FindSecrets, TakesALongWordUnderAnAccessKey) {
  const auto under_name = [](const std::string& text) {
    return places_in(one_member("Access_key", text.c_str()));
  };
  const std::string looks_so = R"(/Access_key: credential-looking value under "Access_key")";
  EXPECT_THAT(under_name(run_of(16)), ElementsAre(looks_so));
  EXPECT_THAT(under_name("glpat-" + run_of(20)), ElementsAre(looks_so));
  EXPECT_THAT(under_name("AKIA" + run_of(16)), ElementsAre("/Access_key: AWS access key"));
  EXPECT_THAT(under_name("s://u:p@"), ElementsAre("/Access_key: password in an address"));
  EXPECT_THAT(under_name(run_of(15)), IsEmpty());
  EXPECT_THAT(under_name("press the alt key and then K"), IsEmpty());
}

TEST(FindSecrets, NeverRepeatsANameThatIsACredential) {
  EXPECT_THAT(places_in(config_of(R"({"users":{"pin":1,"secret $":{"pin":2}}})")),
              ElementsAre("/users: a member named like a credential"));
  EXPECT_THAT(places_in(config_of(R"({"$":null})")),
              ElementsAre(": a member named like a credential"));
}

TEST(FindSecrets, MeasuresNamesInUtf16) {
  const auto is_too_long = [](std::string_view character, int count) {
    std::string name;
    for (int at = 0; at < count; ++at) name += character;
    return !places_in(one_member(name, 1)).empty();
  };
  EXPECT_FALSE(is_too_long("n", 256));
  EXPECT_TRUE(is_too_long("n", 257));
  EXPECT_FALSE(is_too_long("€", 256));
  EXPECT_FALSE(is_too_long("😀", 128));
  EXPECT_TRUE(is_too_long("😀", 129));
}

TEST(FindSecrets, ExemptsANameAtExactlyItsMark) {
  const auto config = config_of(R"({"auth":{"pin":1,"auth":2},"auth-secret":3,"sid":"$","otp":4})");
  EXPECT_THAT(places_in(config, {{MarkType::not_secret, "/sid"},
                                 {MarkType::not_secret, "/auth/pin"},
                                 {MarkType::not_secret, "/otp/inner"},
                                 {MarkType::reference, "/auth-secret"},
                                 {MarkType::not_secret, "/auth"}}),
              ElementsAre(R"(/auth/auth: a secret under "auth")",
                          R"(/auth-secret: a secret under "auth-secret")", "/sid: API key (sk-…)",
                          R"(/otp: a secret under "otp")"));
}

TEST(FindSecrets, TakesAllButNullAtASecretMark) {
  const auto config = config_of(R"({"a/b":"{{x}}","list":[0,true,2],"none":null,"a":{"b":1}})");
  EXPECT_THAT(places_in(config, {{MarkType::secret, "/none"},
                                 {MarkType::not_secret, "/list/1"},
                                 {MarkType::secret, "/list/1"},
                                 {MarkType::secret, "/list/20"},
                                 {MarkType::secret, "/a~1b"}}),
              ElementsAre("/a~1b: a secret value", "/list/1: a secret value"));
  EXPECT_THAT(places_in(config, {{MarkType::secret, ""}}), ElementsAre(": a secret value"));
}

TEST(FindSecrets, FindsOneUnmarkedNameAmongManyMarks) {
  json::Object config;
  std::vector<json::Mark> marks;
  for (int number = 0; number < 30'000; ++number) {
    const std::string name = fmt::format("secret{}", number);
    config[name] = number;
    if (number != 123) marks.push_back({MarkType::not_secret, "/" + name});
  }
  EXPECT_THAT(places_in(config, marks), ElementsAre(R"(/secret123: a secret under "secret123")"));
}

TEST(FindSecrets, RefusesMasks) {
  const auto config = config_of(
      R"({"a":{"masked":true},"password":{"masked":true,"preview":"ab…","ref":"1"},
          "b":[{"masked":true,"preview":"$"}]})");
  EXPECT_THAT(places_in(config, {{MarkType::secret, "/a"}}),
              ElementsAre("/a: nothing stored to keep", "/password: nothing stored to keep",
                          "/b/0: nothing stored to keep"));
}

TEST(FindSecrets, TakesNothingElseForAMask) {
  EXPECT_THAT(places_in(config_of(R"([{"masked":false},{"masked":true,"preview":1},
                                      {"masked":true,"ref":null},{"masked":true,"x":""},
                                      {"preview":"ab"},{}])")),
              IsEmpty());
}

TEST(FindSecrets, IgnoresNamesButNotTextInASchema) {
  const auto schema = config_of(R"({"properties":{"password":{"default":"$"},"pin":{}},
                                    "default":{"$":1},"accessKey":"QQQQQQQQQQQQQQQQ"})");
  EXPECT_THAT(places_in(schema, {}, SecretNames::ignore),
              ElementsAre("/properties/password/default: API key (sk-…)",
                          "/default: a member named like a credential"));
}

TEST(FindSecrets, GivesTheFirstPlacesInDocumentOrder) {
  const auto config = config_of(R"({"z~":["",["$"]],"":"$","a":"$"})");
  EXPECT_THAT(places_in(config, {}, SecretNames::count, 2),
              ElementsAre("/z~0/1/0: API key (sk-…)", "/: API key (sk-…)"));
  EXPECT_THAT(places_in(config, {}, SecretNames::count, 0), IsEmpty());
}

// `#` stands for a password.
std::string with_password(std::string text) { return text.replace(text.find('#'), 1, run_of(16)); }

TEST(SecretInText, KnowsTheFormsOfConfigFiles) {
  for (const char* form :
       {"redis://:#@cache:6379/0", "amqp://app:a/#@broker",
        "jdbc:postgresql://db/x?user=a&password=#", "jdbc:sqlserver://db;user=a;password=#",
        "jdbc:oracle:thin:scott/#@db:1521:x", "app:#@tcp(db:3306)/x", "Server=db;Password=#;",
        "Password=#;Server=db", "AccountName=a;AccountKey=#", "host=db password=#",
        "POSTGRES_PASSWORD=#", "--db-password=#", "MYSQL_PWD=#",
        R"(PlainLoginModule required username="a" password="#";)",
        "https://hooks.slack.com/services/T01/B02/#"}) {
    EXPECT_TRUE(secret_in_text(with_password(form))) << form;
  }
  for (const char* harmless :
       {"https://example.com:8443/users/a@example.com", "POSTGRES_PASSWORD=${DB_PASSWORD}",
        "Server=db;Password={{pw}}", "USE_PASSWORD=false", "PASSWORD_FILE=/run/secrets/db",
        "Never write password=anything in a file", "git@example.com:team/repo.git",
        "docker://registry:5000/app@sha256:00"}) {
    EXPECT_EQ(secret_in_text(harmless), std::nullopt) << harmless;
  }
}

TEST(FindSecrets, KnowsTheNamesOfVariables) {
  EXPECT_THAT(
      places_in(
          json::parse_trusted(R"({"DB_PASS":"x","APP_KEY":"x","proxy_pass":"http://up","bypass":"x",
      "env":[{"name":"DB_PASSWORD","value":"x"},{"name":"DB_HOST","value":"x"}],
      "password":"","imagePullSecrets":[],"token":"${TOKEN}","apiKey":"${{ secrets.KEY }}"})")),
      ElementsAre("/DB_PASS: a secret under \"DB_PASS\"", "/APP_KEY: a secret under \"APP_KEY\"",
                  "/env/0/value: the value of a variable named like a secret"));
}

}  // namespace
}  // namespace settled::rules
