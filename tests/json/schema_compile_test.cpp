#include <fmt/format.h>
#include <gmock/gmock.h>

#include "ledger/json/schema.h"
#include "tests/json/samples.h"

namespace settled::json {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::vector<Issue> compile_issues(std::string_view schema) {
  const auto result = Schema::compile(parse_trusted(schema));
  return result ? std::vector<Issue>{} : result.error();
}

Strings refusals(std::string_view schema) { return summaries(compile_issues(schema)); }

TEST(SchemaCompile, RefusesEveryUnknownKeywordByNameAndPlace) {
  const auto issues = compile_issues(
      R"({"properties": {"a": {"maxlength": 3}}, "$defs": {"unused": {"format": "email"}},
          "definitions": {}, "colour": 1})");
  ASSERT_EQ(
      summaries(issues),
      (Strings{"unrecognized_key /properties/a/maxlength", "unrecognized_key /$defs/unused/format",
               "unrecognized_key /definitions", "unrecognized_key /colour"}));
  EXPECT_THAT(issues[0].message, HasSubstr(R"(did you mean "maxLength"?)"));
  EXPECT_THAT(issues[1].message, HasSubstr(R"(write "x-format")"));
  EXPECT_THAT(issues[2].message, HasSubstr(R"(use "$defs")"));
  EXPECT_THAT(issues[3].message, HasSubstr("Supported: type, enum"));
}

TEST(SchemaCompile, AcceptsAnnotations) {
  EXPECT_EQ(refusals(R"({"$schema": "https://json-schema.org/draft/2020-12/schema", "$id": "urn:a",
                         "title": "", "description": "", "$comment": "", "examples": [{"x": 1}],
                         "default": {"x": 1}, "deprecated": true, "readOnly": true, "writeOnly": false})"),
            Strings{});
}

TEST(SchemaCompile, RefusesMalformedKeywords) {
  const Value malformed = parse_trusted(R"({
    "type": "text", "enum": 1, "minimum": "1", "exclusiveMinimum": true, "multipleOf": 0,
    "minLength": -1, "maxLength": 1.5, "pattern": 1, "items": [{}], "prefixItems": [], "anyOf": {},
    "uniqueItems": 1, "properties": [], "required": ["a", "a"], "dependentRequired": [],
    "$ref": 1, "$schema": "http://json-schema.org/draft-07/schema#", "title": 1,
    "x-format": "colour", "x-ref": "", "x-secret": "yes"})");
  for (const auto& entry : malformed.as_object()) {
    const auto result = Schema::compile(Object{{entry.key(), entry.value()}});
    ASSERT_FALSE(result.has_value()) << entry.key();
    EXPECT_EQ(result.error().front().path, "/" + std::string(entry.key()));
  }
  EXPECT_EQ(refusals("[]"), Strings{"invalid_type "});
}

TEST(SchemaCompile, RefusesPatternsThatNeedBacktracking) {
  EXPECT_EQ(refusals(R"({"pattern": "(?=a)b", "patternProperties": {"(a)\\1": true}})"),
            (Strings{"invalid_format /pattern", "invalid_format /patternProperties/(a)\\1"}));
}

TEST(SchemaCompile, RefusesReferencesToAnythingButItsOwnSubschemas) {
  for (const char* target :
       {"#/$defs/absent", "#name", "other.json", "#/enum/0", "#/%", "#/allOf/00"}) {
    EXPECT_EQ(refusals(fmt::format(R"({{"enum": [{{}}], "allOf": [true], "$ref": "{}"}})", target)),
              Strings{"invalid_value /$ref"});
  }
}

TEST(SchemaCompile, RefusesLoopsThatConsumeNoInput) {
  EXPECT_EQ(refusals(R"({"$ref": "#"})"), Strings{"custom "});
  EXPECT_EQ(refusals(R"({"dependentSchemas": {"a": {"not": {"$ref": "#"}}}})"), Strings{"custom "});
  EXPECT_EQ(refusals(R"({"$defs": {"a": {"anyOf": [true, {"$ref": "#/$defs/a"}]}}})"),
            Strings{"custom /$defs/a"});
  EXPECT_EQ(refusals(R"({"items": {"$ref": "#"}})"), Strings{});
}

TEST(SchemaCompile, RefusesMarksThatCouldNeverApply) {
  EXPECT_EQ(refusals(R"({"type": "array", "x-ref": "team"})"), Strings{"invalid_value /x-ref"});
  EXPECT_EQ(refusals(R"({"propertyNames": {"x-ref": "team"}})"), Strings{"custom /propertyNames"});
}

TEST(SchemaCompile, JudgesADefaultWithItsNestedDefaults) {
  EXPECT_EQ(refusals(R"({"default": {}, "required": ["a"], "properties": {"a": {"default": 1}}})"),
            Strings{});
  EXPECT_EQ(refusals(R"({"default": {}, "required": ["a"]})"), Strings{"invalid_value /default"});
  EXPECT_EQ(refusals(R"({"$defs": {"n": {"default": 1}},
                         "properties": {"a": {"$ref": "#/$defs/n", "minimum": 2}}})"),
            Strings{"invalid_value /properties/a"});
}

TEST(SchemaCompile, RefusesDefaultsThatGrowWithoutBound) {
  EXPECT_THAT(
      compile_issues(R"({"properties": {"a": {"$ref": "#", "default": {}}}})").at(0).message,
      HasSubstr("levels deep"));
  const std::string doubling =
      chained_schema(R"({"default": {}, "properties": {"a": {NEXT}, "b": {NEXT}}})", 50, "{}");
  EXPECT_THAT(compile_issues(doubling).at(0).message, HasSubstr("would add more than"));
}

TEST(SchemaCompile, LimitsSize) {
  EXPECT_EQ(refusals(R"({"allOf": [)" + repeated("{},", 10'000) + "{}]}"), Strings{"too_big "});
  EXPECT_EQ(refusals(chained_schema("{NEXT}", 62, "{}")), Strings{});
  EXPECT_THAT(refusals(chained_schema("{NEXT}", 63, "{}")), ElementsAre(StartsWith("too_big")));
  std::string patterns;
  for (int index = 0; index < 257; ++index)
    patterns += fmt::format(R"({{"pattern": "{}"}},)", index);
  EXPECT_EQ(refusals(R"({"allOf": [)" + patterns + "{}]}"), Strings{"too_big /allOf/256/pattern"});
}

TEST(SchemaCompile, ListsReferencedKinds) {
  EXPECT_EQ(compiled(R"({"items": {"x-ref": "team"}, "$defs": {"a": {"x-ref": "database"}},
                         "additionalProperties": {"x-ref": "team"}})")
                .referenced_kinds(),
            (Strings{"database", "team"}));
}

}  // namespace
}  // namespace settled::json
