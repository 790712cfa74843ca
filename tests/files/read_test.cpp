#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/files/reading.h"

namespace settled::files {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string yaml(std::string_view text) { return read_as(Format::yaml, text); }
std::string toml(std::string_view text) { return read_as(Format::toml, text); }
std::string jsonc(std::string_view text) { return read_as(Format::json, text); }

// The files of these tests hold "hunter2" wherever a message might quote them.
auto refused(std::string_view cause, int line) {
  return AllOf(StartsWith("refused: "), HasSubstr(std::string(cause)),
               HasSubstr(fmt::format("(line {}", line)), Not(HasSubstr("hunter2")));
}

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + std::u16string(text)) {
    bytes += static_cast<char>(big_endian ? unit >> 8U : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8U);
  }
  return bytes;
}

TEST(Text, EncodingsAndLineEndingsChangeNothing) {
  const std::string expected = R"({"a":"é😀\nb\n"})";
  EXPECT_EQ(yaml("\xEF\xBB\xBF# c\r\na: |\r\n  é😀\r\n  b\r\n"), expected);
  EXPECT_EQ(yaml("a: |\r  é😀\r  b\r"), expected);
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(yaml(utf16(u"a: |\r\n  é😀\r\n  b\r\n", big_endian)), expected);
    EXPECT_EQ(toml(utf16(u"a = '''\r\né😀\r\nb\r\n'''", big_endian)), expected);
    EXPECT_EQ(jsonc(utf16(u"{\"a\":\r\n\"é😀\\nb\\n\"}", big_endian)), expected);
  }
}

TEST(Text, OtherBytesAreRefused) {
  for (const Format format : {Format::json, Format::yaml, Format::toml}) {
    EXPECT_THAT(read_as(format, "\n\ncaf\xE9 hunter2"), refused("not UTF-8", 3));
    EXPECT_THAT(read_as(format, utf16(u"a", false).substr(2)), refused("not UTF-8", 1));
    EXPECT_THAT(read_as(format, "```\n{}\n```"), refused("fence", 1));
  }
}

TEST(Text, TheFirstLineTellsTheFormat) {
  for (const char* text : {"// c\n{\"t\": {\"a\": \"x=1\"}}", "# c\n\n[t]\na = 'x=1'",
                           "t.a = 'x=1'", "# a = 1\n---\nt:\n  a: x=1", "t: {a: x=1}"}) {
    EXPECT_EQ(read_as(std::nullopt, text), R"({"t":{"a":"x=1"}})") << text;
  }
}

TEST(Text, AnEmptyFileIsAnEmptyConfigExceptInJson) {
  EXPECT_EQ(yaml("# nothing\n---\n"), "{} note:1");
  EXPECT_EQ(toml(""), "{} note:1");
  EXPECT_EQ(yaml("{}"), "{}");
  EXPECT_THAT(jsonc(" \n"), refused("empty", 1));
}

TEST(Json, TakesCommentsAndTrailingCommas) {
  EXPECT_EQ(jsonc("/* a\n*/{\"u\": \"http://x/*y*/\\\",]\", // c\n\"l\": [1, /**/ ],\n}"),
            R"({"l":[1],"u":"http://x/*y*/\",]"})");
  EXPECT_THAT(jsonc("/* a\n*/ {\"l\": [,]}"), refused("Not valid JSON", 2));
  EXPECT_THAT(jsonc("{}\n/* hunter2"), refused("JSON", 2));
}

TEST(Json, KeepsUnstorableNumbersAsText) {
  EXPECT_EQ(jsonc("{\"a\": 9007199254740991,\n\"b\": -9007199254740993,\n\"c\": NaN}"),
            R"({"a":9007199254740991,"b":"-9007199254740993","c":"NaN"} note:2 note:3)");
}

TEST(Json, NamesEachFault) {
  EXPECT_THAT(jsonc("{\"hunter2\": 1,\n\"hunter2\": 2}"), refused("twice", 2));
  EXPECT_THAT(jsonc("\n[1]"), refused("top level", 2));
}

struct ScalarRule {
  std::string_view written;
  std::string_view unsaid;  // Where no schema says.
  std::string_view typed;   // Where it wants a number or a boolean. Empty: refused.
  bool noted_unsaid = false;
  bool noted_typed = false;
};

constexpr auto scalar_rules = std::to_array<ScalarRule>({
    {.written = "12", .unsaid = "12", .typed = "12"},
    {.written = "-.5", .unsaid = "-0.5", .typed = "-0.5"},
    {.written = "1e-3", .unsaid = "0.001", .typed = "0.001"},
    {.written = "no", .unsaid = R"("no")", .typed = "false", .noted_unsaid = true},
    {.written = "ON", .unsaid = R"("ON")", .typed = "true", .noted_unsaid = true},
    {.written = "0.50", .unsaid = "0.5", .typed = "0.5", .noted_unsaid = true},
    {.written = "2.0", .unsaid = "2", .typed = "2", .noted_unsaid = true},
    {.written = "1.10",
     .unsaid = R"("1.10")",
     .typed = "1.1",
     .noted_unsaid = true,
     .noted_typed = true},
    {.written = "0x1F", .unsaid = "31", .typed = "31", .noted_unsaid = true},
    {.written = "0o17", .unsaid = "15", .typed = "15", .noted_unsaid = true},
    {.written = "1_000", .unsaid = "1000", .typed = "1000", .noted_unsaid = true},
    {.written = "1e3", .unsaid = "1000", .typed = "1000", .noted_unsaid = true},
    {.written = "09", .unsaid = R"("09")", .typed = "9", .noted_unsaid = true, .noted_typed = true},
    {.written = "+4", .unsaid = R"("+4")", .typed = "4", .noted_unsaid = true, .noted_typed = true},
    {.written = "010", .unsaid = R"("010")", .noted_unsaid = true},
    {.written = "-.inf", .unsaid = R"("-.inf")", .noted_unsaid = true},
    {.written = "12e4567", .unsaid = R"("12e4567")", .noted_unsaid = true},
    {.written = "9007199254740993", .unsaid = R"("9007199254740993")", .noted_unsaid = true},
});

TEST(YamlScalars, FollowTheTable) {
  const auto config = [](std::string_view value, bool noted) {
    return fmt::format(R"({{"a":{}}}{})", value, noted ? " note:1" : "");
  };
  for (const ScalarRule& rule : scalar_rules) {
    const std::string text = fmt::format("a: {}", rule.written);
    SCOPED_TRACE(text);
    EXPECT_EQ(yaml(text), config(rule.unsaid, rule.noted_unsaid));
    EXPECT_EQ(read_as(Format::yaml, text, R"({"properties": {"a": {"type": "string"}}})"),
              config(fmt::format("\"{}\"", rule.written), false));
    const std::string typed =
        read_as(Format::yaml, text, R"({"properties": {"a": {"type": ["number", "boolean"]}}})");
    if (rule.typed.empty()) {
      EXPECT_THAT(typed, refused("wants a number", 1));
    } else {
      EXPECT_EQ(typed, config(rule.typed, rule.noted_typed));
    }
  }
}

TEST(YamlScalars, SomeAreNeverInDoubt) {
  EXPECT_EQ(yaml("a: [12:30, 2024-01-02, 1.2.3, 2024_01, y, ., -, 'no', \"1.10\", ~, True]\nb:"),
            R"({"a":["12:30","2024-01-02","1.2.3","2024_01","y",".","-","no","1.10",null,true],)"
            R"("b":null})");
}

TEST(YamlScalars, VersionsAndSecretsKeepTheirSpelling) {
  EXPECT_EQ(yaml("app_versions: [1.10]\npassword: 0x1F\nconversion: 1.50"),
            R"({"app_versions":["1.10"],"conversion":1.5,"password":"0x1F"} note:1 note:2 note:3)");
}

TEST(YamlScalars, AnOptionMakesBooleansWhereNoSchemaSays) {
  EXPECT_EQ(
      read_as(Format::yaml, "debug: no\ncountry: no",
              R"({"properties": {"country": {"enum": ["no", "se"]}}})", SwitchWords::booleans),
      R"({"country":"no","debug":false})");
}

TEST(YamlScalars, TheSchemaIsFollowedThroughItsKeywords) {
  const char* schema = R"({
    "$defs": {"on": {"type": "boolean"}, "loop": {"$ref": "#/$defs/loop"}},
    "properties": {
      "a": {"anyOf": [{"type": "null"}, {"prefixItems": [{"const": "no"}],
                                         "type": "array", "items": {"$ref": "#/$defs/on"}}]},
      "b": {"$ref": "#/$defs/loop"}},
    "patternProperties": {"^x/": {"allOf": [{"type": "string"}]}},
    "additionalProperties": {"type": "boolean"}})";
  EXPECT_EQ(read_as(Format::yaml, "a: [no, no]\nb: 1\nx/1: 1\nz: yes", schema),
            R"({"a":["no",false],"b":1,"x/1":"1","z":true})");
}

TEST(Yaml, KeysAreTheirText) {
  EXPECT_EQ(yaml("on: a\n404: b\n1.10: c\n~: d\n'<<': e"),
            R"({"1.10":"c","404":"b","<<":"e","on":"a","~":"d"})");
  EXPECT_THAT(yaml("hunter2: 1\n'hunter2': 2"), refused("twice", 2));
  EXPECT_THAT(yaml("a: 1\nb: {{ hunter2 }}"), refused("quote a value", 2));
}

TEST(Yaml, StandardTagsDecideAndOthersAreRefused) {
  EXPECT_EQ(yaml("a: !!str 010\nb: !!float 1.10\nc: !!bool no\nd: !!seq [!!int '7']"),
            R"({"a":"010","b":1.1,"c":false,"d":[7]})");
  for (const char* value : {"!Ref hunter2", "!hunter2", "!Sub [a]", "!!binary aGk=", "! hunter2"}) {
    EXPECT_THAT(yaml(fmt::format("a: 1\nb: {}", value)), refused("this tag", 2));
  }
  EXPECT_THAT(yaml("a: !!int 010"), refused("its tag names", 1));
}

TEST(Yaml, OwnKeysWinAMergeAndThenTheEarlierSource) {
  EXPECT_EQ(yaml("a: &a {x: 1, y: 1}\nb: &b {<<: *a, y: 2, z: 2}\nc: {x: 3, <<: [*b, *a]}"),
            R"({"a":{"x":1,"y":1},"b":{"x":1,"y":2,"z":2},"c":{"x":3,"y":2,"z":2}})");
  EXPECT_THAT(yaml("a: &a {}\nb:\n  <<: *a\n  <<: *a"), refused("second <<", 4));
  EXPECT_THAT(yaml("<<: hunter2"), refused("takes a mapping", 1));
}

TEST(Yaml, AnAliasIsSettledWhereItStands) {
  EXPECT_EQ(read_as(Format::yaml, "a: &v 7\nb: *v", R"({"properties": {"b": {"type": "string"}}})"),
            R"({"a":7,"b":"7"})");
  EXPECT_THAT(yaml("a: *hunter2"), refused("no anchor", 1));
  EXPECT_THAT(yaml("a: &a\n  b: *a"), refused("its own anchor", 2));
}

TEST(Yaml, GrowthAndDepthAreBounded) {
  std::string bomb = "a0: &a0 []\n";
  std::string chain = bomb;
  for (int i = 1; i < 100; ++i) {
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
    chain += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  }
  EXPECT_THAT(yaml(bomb), HasSubstr("aliases repeat over 4 MiB"));
  EXPECT_THAT(yaml(chain), HasSubstr("Nested more deeply"));
  EXPECT_THAT(yaml("a: " + std::string(1 << 20, '[')), refused("Nested more deeply", 1));
}

TEST(Yaml, AFileHoldsOneDocument) {
  EXPECT_EQ(yaml("%YAML 1.2\n---\n# c\n---\na: 1\n...\n---\n"), R"({"a":1})");
  EXPECT_THAT(yaml("a: 1\n---\nb: 2"), refused("second YAML document", 3));
  EXPECT_THAT(yaml("# c\n- a"), refused("top level", 2));
}

TEST(Yaml, TabsSeparateButDoNotIndent) {
  EXPECT_EQ(yaml("a:\t1\t# c\n\t\n\t# c\nb:\n-\tx\n \t\nc: |\n  x\n  \t# kept\n  -\ty\n\t\nd: 1"),
            R"({"a":1,"b":["x"],"c":"x\n\t# kept\n-\ty\n","d":1})");
  EXPECT_THAT(yaml("a:\n\tb: hunter2"), refused("not tabs", 2));
}

TEST(Yaml, DamageIsNeverSwallowed) {
  EXPECT_THAT(yaml("a: \"hunter2\nb: 2\n"), refused("quoted scalar from line 1", 3));
  EXPECT_THAT(yaml("a:\n\u00A0\u00A0b: hunter2"), refused("no-break space", 2));
  EXPECT_THAT(yaml("a:\n  b:\u00A0hunter2"), refused("no-break space", 2));
  EXPECT_THAT(yaml("a: 'x\u0085hunter2'"), refused("U+0085", 1));
  EXPECT_EQ(yaml("a: |\n  b:\u00A0c"), "{\"a\":\"b:\u00A0c\"}");
}

TEST(Toml, DatesKeepTheirText) {
  EXPECT_EQ(toml("'é' = ['😀', 1979-05-27 07:32:00.500-07:00,07:32:00]\n\td = 2020-01-02 # 1"),
            R"({"d":"2020-01-02","é":["😀","1979-05-27 07:32:00.500-07:00","07:32:00"]})");
}

TEST(Toml, NumbersAreExactOrText) {
  EXPECT_EQ(toml("a = [0.1, 0.21690862640299746, 1_000, 0o17, 2.0]\nb = 9_007_199_254_740_993\n"
                 "c = {d = -inf}"),
            R"({"a":[0.1,0.21690862640299746,1000,15,2],"b":"9_007_199_254_740_993",)"
            R"("c":{"d":"-inf"}} note:2 note:3)");
}

TEST(Toml, NamesEachFault) {
  EXPECT_THAT(toml("hunter2 = 1\nhunter2 = 2"), refused("defined twice", 2));
  EXPECT_THAT(toml("a = 1\nb = hunter2"), refused("needs quotes", 2));
  EXPECT_THAT(toml("a = \"hunter2\nb = 1"), refused("not closed", 1));
  EXPECT_THAT(toml("a = \"C:\\hunter2\""), refused("backslash", 1));
  EXPECT_THAT(toml("a = 010"), refused("leading zero", 1));
  EXPECT_THAT(toml("a =\u00A01"), refused("no-break space", 1));
  std::string endless;
  for (int i = 0; i < 100'000; ++i) endless += "a.";
  EXPECT_THAT(toml(endless + "a = 1"), refused("Nested more deeply", 1));
}

}  // namespace
}  // namespace settled::files
