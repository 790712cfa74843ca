#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>

#include "ledger/json/schema.h"
#include "tests/json/samples.h"

namespace settled::json {
namespace {

// Each issue as "<code> <path>: <message>".
Strings told(std::string_view schema, std::string_view value) {
  Strings lines;
  for (const Issue& issue : validated(schema, value).issues) {
    lines.push_back(fmt::format("{} {}: {}", issue.code, issue.path, issue.message));
  }
  return lines;
}

Strings mark_lines(const Validation& validation) {
  constexpr std::array types{"reference", "secret", "not_secret"};
  Strings lines;
  for (const Mark& mark : validation.marks) {
    lines.push_back(fmt::format("{} {}", types.at(static_cast<std::size_t>(mark.type)), mark.path));
    if (mark.type == Mark::Type::reference) lines.back() += " " + mark.kind + "/" + mark.id;
  }
  return lines;
}

TEST(SchemaIssues, NameEveryUnknownAndMissingMemberBesideTheRest) {
  EXPECT_EQ(
      told(R"({"additionalProperties": false, "required": ["mode"],
                     "patternProperties": {"^x-": true},
                     "properties": {"mode": {"enum": ["on", "off"]}, "port": {"type": "integer"}}})",
           R"({"a/b": 1, "port": "80", "x-ok": 1})"),
      (Strings{
          R"(unrecognized_key /a~1b: This member is not allowed. Allowed: "mode", "port", and names that match "^x-")",
          "invalid_type /port: Expected an integer",
          R"(invalid_type /mode: Required: expected one of "on", "off")"}));
  EXPECT_EQ(
      told(R"({"dependentRequired": {"a": ["b"]}, "propertyNames": {"maxLength": 1}})",
           R"({"a": 1, "cc": 1})"),
      (Strings{
          "unrecognized_key /cc: This member's name is not allowed. Expected at most 1 character",
          R"(invalid_type /b: Required beside "a": expected a value)"}));
}

TEST(SchemaIssues, SayWhatIsExpected) {
  EXPECT_EQ(told(R"({"type": ["null", "string"]})", "1"),
            Strings{"invalid_type : Expected a string or null"});
  EXPECT_EQ(told(R"({"const": {"a": 1}})", "2"), Strings{R"(invalid_value : Expected {"a":1})"});
  EXPECT_EQ(told(R"({"minimum": 8, "exclusiveMaximum": 0.5, "multipleOf": 2})", "7"),
            (Strings{"too_small : Expected at least 8", "too_big : Expected less than 0.5",
                     "custom : Expected a multiple of 2"}));
  EXPECT_EQ(told(R"({"pattern": "^a"})", R"("hunter2")"),
            Strings{R"(invalid_format : Expected a string that matches "^a")"});
  EXPECT_EQ(told(R"({"prefixItems": [true], "items": false, "uniqueItems": true})", "[5, 6, 6, 5]"),
            (Strings{"too_big : Expected at most 1 item",
                     "custom /2: Expected unique items; this one repeats item 1"}));
  EXPECT_EQ(told(R"({"not": {"type": "null"}})", "null"),
            Strings{R"(custom : Expected a value that does not fit {"type":"null"})"});
}

TEST(SchemaIssues, ExplainEachAlternativeOfAUnion) {
  EXPECT_EQ(
      told(R"({"items": {"anyOf": [{"type": "null"}, {"properties": {"n": {"maximum": 3}}}]}})",
           R"([{"n": 4}])"),
      Strings{"invalid_union /0: Expected a value that fits one of 2 alternatives. "
              "(1) Expected null. (2) At /n: Expected at most 3"});
  EXPECT_EQ(
      told(R"({"oneOf": [true, false, true]})", "1"),
      Strings{"invalid_union : Expected exactly one alternative to fit, but (1) and (3) both do"});
}

TEST(SchemaIssues, StayShortAndWholeForAHugeEnum) {
  const std::string choice = "\"" + repeated("é", 500) + "\"";
  const std::string message =
      validated(R"({"enum": [)" + repeated(choice + ",", 100) + "0]}", "1").issues.at(0).message;
  EXPECT_LT(message.size(), 2000U);
  EXPECT_THAT(message, ::testing::EndsWith("é… and 93 more"));
}

TEST(SchemaStrings, LengthsCountCodePointsOrCodeUnits) {
  constexpr std::string_view two = R"({"minLength": 2, "maxLength": 2})";
  EXPECT_EQ(summaries(compiled(two).validate("😀", 1).issues), Strings{"too_small "});
  EXPECT_EQ(summaries(compiled(two, Lengths::utf16).validate("😀", 1).issues), Strings{});
  EXPECT_EQ(summaries(compiled(two, Lengths::utf16).validate("😀é", 1).issues),
            Strings{"too_big "});
}

TEST(SchemaStrings, PatternsTakeEcmaScriptEscapes) {
  constexpr std::string_view schema =
      R"({"pattern": "^\\u00e9\\u{20AC}\\uD83D\\uDE00\\p{Script=Greek}\\\\u0041$"})";
  EXPECT_EQ(told(schema, R"("é€😀α\\u0041")"), Strings{});
  EXPECT_EQ(told(schema, R"("é€😀α\\u0041\n")").size(), 1U);
}

TEST(SchemaStrings, FormatsAreEnforced) {
  const Value examples = parse_trusted(R"({
    "date": {"good": ["2024-02-29"], "bad": ["2023-02-29", "2024-2-09", "2024-13-01", ""]},
    "date-time": {"good": ["2024-08-09T08:09:00.5+02:00", "1998-12-31t15:59:60-08:00", "1998-12-31T23:59:60Z"],
                  "bad": ["2024-01-01", "2024-01-01T24:00:00Z", "2024-01-01T10:00:00", "1998-12-31T22:59:60Z", "x"]},
    "email": {"good": ["a.b+c@example.com"], "bad": ["a", "@example.com", "a..b@example.com", "a@b@c", "a@-b"]},
    "endpoint": {"good": ["https://example.com", "HTTPS://Example.com.:8443/v1?a#b", "https://user@example.com",
                          "http://localhost:11434", "http://10.0.0.1/", "http://[::1]", "http://0x7f.1", "http://ollama",
                          "http://llm.internal", "http://169.254.169.254"],
                 "bad": ["http://example.com", "http://8.8.8.8", "http://localhost@example.com", "http://localhost.example.com",
                         "ftp://localhost", "https://", "https:example.com", "https://a:65536", "https://a/b c",
                         "https://a\\@b", "https://1.2.3.4.5", "https://%61.com", "https://a..b", ""]},
    "hostname": {"good": ["localhost", "a-1.example.com"], "bad": ["", "a_b", "a.", "-a", "a..b"]},
    "ipv4": {"good": ["192.0.2.1"], "bad": ["192.0.2", "256.0.0.1", "01.0.0.1", "192.0.2.1\u0000"]},
    "ipv6": {"good": ["::1", "::ffff:192.0.2.1"], "bad": ["1::2::3", "fe80::1%eth0", "192.0.2.1"]},
    "uri": {"good": ["https://u@[2001:db8::1]:80/a%20b?c=/#d", "mailto:a@example.com", "file:///a"],
            "bad": ["/path", "example.com", "https://a b", "https://a/%2", "https://[1]/", "https://a:b/"]},
    "uuid": {"good": ["2EB8AA08-aa98-11ea-b4aa-73b441d16380"], "bad": ["2eb8aa08aa9811eab4aa73b441d16380"]}})");
  for (const auto& format : examples.as_object()) {
    const Schema schema = Schema::compile(Object{{"x-format", format.key()}}).value();
    for (const Value& good : items(format.value(), "good")) {
      EXPECT_EQ(summaries(schema.validate(good, 1).issues), Strings{}) << good;
    }
    for (const Value& bad : items(format.value(), "bad")) {
      EXPECT_EQ(summaries(schema.validate(bad, 1).issues), Strings{"invalid_format "}) << bad;
    }
  }
}

TEST(SchemaRules, RewordOnlyTheirOwnIssues) {
  const Validation validation = validated(R"({"allOf": [
    {"x-rule": "Give both", "dependentRequired": {"a": ["b"]}}, {"required": ["c"]}]})",
                                          R"({"a": 1})");
  ASSERT_EQ(summaries(validation.issues), (Strings{"custom /b", "invalid_type /c"}));
  EXPECT_EQ(validation.issues[0].message, "Give both");
}

TEST(SchemaMarks, AreCollectedOnceAndPastTheLastIssue) {
  const Schema schema = compiled(R"({
    "additionalProperties": false, "allOf": [{"properties": {"token": {"x-secret": true}}}],
    "properties": {"teams": {"items": {"x-ref": "team"}}, "pin": {"x-secret": false},
                   "token": {"type": "string", "x-secret": true}}})");
  const Validation validation = schema.validate(
      parse_trusted(R"({"a": 1, "b": 1, "token": 5, "teams": [null, "ops"], "pin": 1})"), 1);
  EXPECT_EQ(summaries(validation.issues), Strings{"unrecognized_key /a"});
  EXPECT_EQ(mark_lines(validation),
            (Strings{"not_secret /pin", "reference /teams/1 team/ops", "secret /token"}));
}

TEST(SchemaMarks, ComeOnlyFromBranchesThatApply) {
  const Validation validation = validated(R"({
    "anyOf": [{"x-ref": "failed", "maxLength": 0}, {"x-ref": "any1"}, {"x-ref": "any2"}],
    "oneOf": [{"x-ref": "one"}, {"x-ref": "failed", "maxLength": 0}],
    "if": {"x-ref": "if"}, "then": {"x-ref": "then"}, "else": {"x-ref": "else"},
    "not": {"not": {"x-ref": "not"}}})",
                                          R"("a")");
  EXPECT_EQ(mark_lines(validation), (Strings{"reference  any1/a", "reference  any2/a",
                                             "reference  one/a", "reference  then/a"}));
}

TEST(SchemaWork, ExponentialSchemasGetAnIssue) {
  const std::string doubling = chained_schema(R"({"allOf": [{NEXT}, {NEXT}]})", 30, "true");
  EXPECT_EQ(summaries(validated(doubling, "1").issues), Strings{"too_big "});
  const std::string failing = chained_schema(R"({"anyOf": [{NEXT}, {NEXT}]})", 30, "false");
  EXPECT_EQ(summaries(validated(failing, "1").issues), Strings{"too_big "});
}

TEST(SchemaWork, RunningOutInsideNotIsNoPass) {
  Value schema = parse_trusted(chained_schema(R"({"allOf": [{NEXT}, {NEXT}]})", 30, "true"));
  schema.as_object().erase("$ref");
  schema.as_object()["not"] = parse_trusted(R"({"$ref": "#/$defs/0"})");
  EXPECT_EQ(summaries(Schema::compile(schema).value().validate(1, 1).issues), Strings{"too_big "});
}

TEST(SchemaWork, NestingIsLimitedBeforeTheStackIs) {
  const std::string schema = chained_schema("{NEXT}", 60, R"({"items": {"$ref": "#"}})");
  EXPECT_EQ(summaries(validated(schema, repeated("[", 64) + repeated("]", 64)).issues),
            Strings{"too_big "});
}

TEST(SchemaWork, TheLargestConfigsFitTheBudget) {
  Array numbers;
  for (int number = 0; number < 200'000; ++number) numbers.emplace_back(number);
  const Schema list =
      compiled(R"({"uniqueItems": true, "items": {"anyOf": [{"type": "null"}, {"minimum": 0}]}})");
  EXPECT_EQ(summaries(list.validate(numbers, 1).issues), Strings{});
  EXPECT_EQ(
      summaries(
          validated(R"({"pattern": "^(a+)+$"})", '"' + repeated("a", 1 << 20) + "!\"").issues),
      Strings{"invalid_format "});
}

}  // namespace
}  // namespace settled::json
