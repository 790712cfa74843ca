#include "ledger/json/parse.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <limits>

#include "ledger/json/write.h"
#include "tests/json/samples.h"

namespace settled::json {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// "<code> <pointer>", or "accepted".
std::string parse_verdict(std::string_view text) {
  const auto result = parse(text);
  return result ? "accepted" : fmt::format("{} {}", result.error().code, result.error().pointer);
}

TEST(Parse, ReadsTheNearestDouble) {
  EXPECT_EQ(parse("0.21690862640299746")->as_double(), 0.21690862640299746);
  EXPECT_EQ(parse("5e-324")->as_double(), std::numeric_limits<double>::denorm_min());
  EXPECT_EQ(parse("1.7976931348623157e308")->as_double(), std::numeric_limits<double>::max());
  EXPECT_EQ(parse("-1e21")->as_double(), -1e21);
}

TEST(Parse, MakesWholeNumbersIntegers) {
  for (const char* one : {"1", "1.0", "10e-1", "0.001E+3"}) EXPECT_EQ(parse(one)->as_int64(), 1);
  for (const char* zero : {"-0", "-0.0", "0e999"}) EXPECT_EQ(parse(zero)->as_int64(), 0);
  EXPECT_EQ(parse("-9007199254740991")->as_int64(), -9007199254740991);
  EXPECT_EQ(parse("9007199254740991.0")->as_int64(), 9007199254740991);
}

TEST(Parse, ReadsEveryDigitOfALongLiteral) {
  const std::string zeros = repeated("0", 500'000);
  const std::string halfway_above_one = "1.00000000000000011102230246251565404236316680908203125";
  EXPECT_EQ(parse(halfway_above_one + zeros)->as_int64(), 1);
  EXPECT_EQ(parse(halfway_above_one + zeros + "1")->as_double(), 1.0000000000000002);
  EXPECT_EQ(parse("1" + zeros + "e-500000")->as_int64(), 1);
  EXPECT_EQ(parse("0." + zeros + "25e500000")->as_double(), 0.25);
}

TEST(Parse, RefusesNumbersThatWouldChange) {
  for (const char* number :
       {"9007199254740992", "-9007199254740992", "18446744073709551615", "1e16", "9.99e20",
        "9007199254740992.0", "1000000000000000000000000", "1e309", "-1e309", "1e-400",
        "1e99999999999999999999", "1e-99999999999999999999"}) {
    EXPECT_EQ(parse_verdict(fmt::format(R"({{"a": [0, {}]}})", number)), "unsafe_number /a/1")
        << number;
  }
}

TEST(Parse, RefusesMalformedText) {
  for (const char* text : {"",
                           " ",
                           "{",
                           "[1,]",
                           R"({"a":1,})",
                           "{a:1}",
                           "01",
                           "-",
                           "1.",
                           ".5",
                           "+1",
                           "1e",
                           "NaN",
                           "Infinity",
                           "tru",
                           "1 2",
                           "{} x",
                           "// note\n1",
                           "'a'",
                           "\"\t\"",
                           R"("\x")",
                           R"("\u12")",
                           "\"\\",
                           "\"\xFF\"",
                           "\"\xC0\x80\"",
                           "\"\xED\xA0\x80\"",
                           "\"\xF4\x90\x80\x80\"",
                           R"({"a":1,"a":2)",
                           R"(["\ud800")"}) {
    EXPECT_EQ(parse_verdict(text), "invalid_json ") << text;
  }
  EXPECT_EQ(parse_verdict(std::string_view()), "invalid_json ");
}

TEST(Parse, NamesTheUsualWaysOutOfJson) {
  for (const auto& [text, cause] : {std::pair("[1,\n]", "a comma may not come last"),
                                    {"{\"a\":1, }", "a comma"},
                                    {"// note\n{}", "no comments"},
                                    {"{'a':1}", "double quotes"},
                                    {"```json\n{}\n```", "Markdown fence"},
                                    {"\xFF\xFE{", "UTF-8"}}) {
    EXPECT_THAT(parse(text).error().message, ::testing::HasSubstr(cause)) << text;
  }
}

TEST(Parse, SkipsAByteOrderMark) { EXPECT_EQ(parse_verdict("\xEF\xBB\xBF{}"), "accepted"); }

TEST(Parse, SaysWhereWithoutQuoting) {
  const ParseError error = parse("{\n  \"é\": hunter2\n}").error();
  EXPECT_THAT(error.message, HasSubstr("line 2, column 8"));
  EXPECT_THAT(error.message, Not(HasSubstr("hunter2")));
  EXPECT_TRUE(error.outline.is_null());
}

TEST(Parse, NamesADuplicateKeyHoweverItIsSpelt) {
  EXPECT_EQ(parse_verdict(R"([{"a/b": 1, "c": 2, "\u0061/b": 3}])"), "duplicate_key /0/a~1b");
  EXPECT_EQ(parse_verdict(R"({"a": {"a": 1}, "b": {"a": 1}})"), "accepted");
}

TEST(Parse, NamesALoneSurrogate) {
  for (const char* escape : {R"(\ud800)", R"(\udc00)", R"(\ud800x)", R"(\ud800\u0041)",
                             R"(\ud800\ud83d\ude00)", R"(\ud800\n)"}) {
    EXPECT_EQ(parse_verdict(fmt::format(R"({{"a": ["", "{}"]}})", escape)), "unstorable_text /a/1");
  }
  EXPECT_EQ(parse_verdict(R"({"a": {"b": 1, "\ud800": 2}})"), "unstorable_text /a");
  EXPECT_EQ(parse(R"("\ud83d\ude00\\ud800")")->as_string(), "😀\\ud800");
}

TEST(Parse, OutlinesADocumentWithSeveralFaults) {
  const ParseError error =
      parse(R"({"a": 1e999, "b": "\ud800", "c": 1, "c": {}, "id": 7})").error();
  EXPECT_EQ(error.pointer, "/a");
  EXPECT_EQ(compact(error.outline), "{\"a\":null,\"b\":\"\uFFFD\",\"c\":{},\"id\":7}");
}

TEST(Parse, LimitsDepth) {
  const auto nested = [](std::size_t depth) { return repeated("[", depth) + repeated("]", depth); };
  EXPECT_EQ(parse_verdict(nested(max_document_depth)), "accepted");
  const std::string too_deep = "too_deep " + repeated("/0", max_document_depth);
  EXPECT_EQ(parse_verdict(nested(max_document_depth + 1)), too_deep);
  EXPECT_EQ(parse_verdict(nested(1'000'000)), too_deep);
}

// At these sizes, quadratic work would outlast the test's time limit.
TEST(Parse, TakesHugeShapes) {
  constexpr std::size_t count = 400'000;
  std::string wide = "{";
  for (std::size_t index = 0; index < count; ++index) wide += fmt::format(R"("{}":0,)", index);
  wide.back() = '}';
  EXPECT_EQ(parse(wide)->as_object().size(), count);
  EXPECT_EQ(parse_verdict("{" + repeated(R"("a":0,)", count) + R"("a":0})"), "duplicate_key /a");
  EXPECT_EQ(parse('"' + repeated(R"(é\n\u20ac)", count) + '"')->as_string(),
            repeated("é\n€", count));
  EXPECT_EQ(parse_verdict('"' + repeated(R"(\ud800)", count) + '"'), "unstorable_text ");
}

TEST(ParseDeathTest, StopsOnBrokenTrustedText) {
  EXPECT_DEATH(parse_trusted("{"), "broken invariant");
}

}  // namespace
}  // namespace settled::json
