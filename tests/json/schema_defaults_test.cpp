#include <gmock/gmock.h>

#include "ledger/json/schema.h"
#include "ledger/json/write.h"
#include "tests/json/samples.h"

namespace settled::json {
namespace {

// The filled value in canonical form, or the issue's message.
std::string filled(std::string_view schema, std::string_view text) {
  Value value = parse_trusted(text);
  const std::optional<Issue> issue = compiled(schema).fill_defaults(value);
  return issue ? issue->message : canonical(value);
}

TEST(SchemaDefaults, FillOnlyWhatIsAbsent) {
  constexpr std::string_view schema = R"({"properties": {
    "a": {"default": 1}, "b": {"default": {}, "properties": {"c": {"default": 2}}},
    "d": {"properties": {"e": {"default": 3}}}}})";
  EXPECT_EQ(filled(schema, "{}"), R"({"a":1,"b":{"c":2}})");
  EXPECT_EQ(filled(schema, R"({"a": null, "b": 5, "d": {}})"), R"({"a":null,"b":5,"d":{"e":3}})");
}

TEST(SchemaDefaults, ReachItemsAndMapEntries) {
  EXPECT_EQ(filled(R"({"prefixItems": [{"properties": {"a": {"default": 1}}}],
                       "items": {"properties": {"b": {"default": 2}}}})",
                   "[{}, {}, 0]"),
            R"([{"a":1},{"b":2},0])");
  EXPECT_EQ(filled(R"({"properties": {"own": true},
                       "patternProperties": {"^x": {"properties": {"a": {"default": 1}}}},
                       "additionalProperties": {"properties": {"b": {"default": 2}}}})",
                   R"({"own": {}, "x": {}, "y": {}})"),
            R"({"own":{},"x":{"a":1},"y":{"b":2}})");
}

TEST(SchemaDefaults, FollowReferences) {
  EXPECT_EQ(filled(R"({"$defs": {"port": {"default": 80}}, "properties": {
                       "a": {"$ref": "#/$defs/port"}, "b": {"$ref": "#/$defs/port", "default": 81},
                       "next": {"$ref": "#"}}})",
                   R"({"next": {}})"),
            R"({"a":80,"b":81,"next":{"a":80,"b":81}})");
}

TEST(SchemaDefaults, DoNotDependOnTheOrderOfAllOf) {
  EXPECT_EQ(filled(R"({"allOf": [{"properties": {"a": {"properties": {"b": {"default": 1}}}}},
                                 {"properties": {"a": {"default": {}}}}]})",
                   "{}"),
            R"({"a":{"b":1}})");
}

TEST(SchemaDefaults, IgnoreConditionalBranches) {
  EXPECT_EQ(filled(R"({"anyOf": [{"properties": {"a": {"default": 1}}}],
                       "if": true, "then": {"properties": {"b": {"default": 1}}}})",
                   "{}"),
            "{}");
}

TEST(SchemaTrim, ReachesMembersItemsReferencesAndDefaults) {
  EXPECT_EQ(filled(R"({"$defs": {"name": {"x-trim": true}}, "properties": {
                       "a": {"$ref": "#/$defs/name"}, "b": {"items": {"x-trim": true}},
                       "c": {"x-trim": false}, "d": {"x-trim": true, "default": " d "},
                       "e": {"x-trim": true}}})",
                   R"({"a": " a  a ", "b": ["  ", 1, "b\n"], "c": " c", "e": [" e"], "f": " f"})"),
            R"({"a":"a  a","b":["",1,"b"],"c":" c","d":"d","e":[" e"],"f":" f"})");
}

TEST(SchemaTrim, RemovesWhatEcmaScriptCallsWhitespace) {
  constexpr std::string_view schema = R"({"x-trim": true})";
  EXPECT_EQ(filled(schema, R"("\ufeff\u00a0\t\u000b\u2003à\u2028\u3000\r\n\f")"), R"("à")");
  EXPECT_EQ(filled(schema, R"(" \u200ba\u0085 ")"), "\"\u200Ba\xC2\x85\"");
}

TEST(SchemaTrim, ComesBeforeLengths) {
  const Schema schema = compiled(R"({"items": {"x-trim": true, "minLength": 1, "maxLength": 2}})");
  Value value = parse_trusted(R"([" ab ", " ", " abc"])");
  ASSERT_FALSE(schema.fill_defaults(value));
  EXPECT_EQ(summaries(schema.validate(value, 9).issues), (Strings{"too_small /1", "too_big /2"}));
}

TEST(SchemaDefaults, VisitASharedSubschemaOnce) {
  const std::string doubling = chained_schema(R"({"allOf": [{NEXT}, {NEXT}]})", 30,
                                              R"({"properties": {"a": {"default": 1}}})");
  EXPECT_EQ(filled(doubling, "{}"), R"({"a":1})");
}

TEST(SchemaDefaults, StopBeforeASmallValueBecomesHuge) {
  const std::string schema =
      R"({"items": {"properties": {"a": {"default": ")" + repeated("x", 10'000) + "\"}}}}";
  EXPECT_THAT(filled(schema, "[" + repeated("{},", 100'000) + "{}]"),
              ::testing::HasSubstr("would add more than 1048576 bytes"));
}

}  // namespace
}  // namespace settled::json
