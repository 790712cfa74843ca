#include "ledger/json/ecmascript_regex.h"

#include <gtest/gtest.h>

#include "tests/json/samples.h"

namespace settled::json {
namespace {

void expect_verdict(bool tame, std::initializer_list<std::string_view> patterns) {
  for (const std::string_view pattern : patterns)
    EXPECT_EQ(is_tame_regex(pattern), tame) << pattern;
}

TEST(EcmaScriptRegex, AcceptsLookaroundBackreferencesAndNames) {
  expect_verdict(true, {"", "a|", R"((?<!\d)a(?=b)(?!c)(?<=d))", R"((a)\1\9)", "a*?b{2,}?",
                        R"(\k<é>(?<é>a))", R"((?<\u0061>.)\k<\u{61}>)", "[]", "[^]", "[a-]"});
}

TEST(EcmaScriptRegex, AcceptsWhatOnlyAnnexBAllows) {
  expect_verdict(true, {"]", "{", "a{,2}", "a{1", R"(\k<a>)", R"(\c)", R"(\p{Nope})", "(?=a)*",
                        R"([\w-a])", R"([\c-z])", R"([\7-\10])"});
}

TEST(EcmaScriptRegex, RefusesBadSyntax) {
  expect_verdict(false,
                 {"(", ")", "[", "\\", "[\\", "*", "a**", "a++", "{1}", "a{2,1}", "^*", R"(\b+)",
                  "(?<=a)*", "(?i)a", "(?P<a>b)", "(?>a)", "[b-a]", R"([\x62-\u0061])", "[😀-😁]"});
}

TEST(EcmaScriptRegex, RefusesBadNames) {
  expect_verdict(false, {"(?<>a)", "(?<1>a)", "(?<a", "(?<a>.)(?<a>.)", R"((?<a>.)\k<b>)",
                         R"(\k(?<a>.))", R"([\k](?<a>.))", R"((?<a\ud800>.))"});
}

TEST(EcmaScriptRegex, RefusesNestedRepetition) {
  expect_verdict(false, {"(a+)+", "(a*)*", "(?:x(a|b+)?)*", "(a+){2}", "(a{1,3})+", "(a{2,})+?",
                         "(a{1,50}){1,50}", "((a{1,4}){4}){4}", "((?=a+)b)+"});
}

TEST(EcmaScriptRegex, AcceptsOrdinaryRepetition) {
  expect_verdict(true, {R"((\d{3}-){2})", R"((\d{3}-)+)", R"((\d{1,3}\.){3}\d{1,3})", "(a+)?b+",
                        R"((?:\d[ -]?){13,16})", "([0-9a-f]{1,4}:){7}", R"(([+*]\+)+)"});
}

TEST(EcmaScriptRegex, NeedsNoStackForDeepGroups) {
  EXPECT_TRUE(is_tame_regex(repeated("(", 500'000) + repeated(")", 500'000)));
}

}  // namespace
}  // namespace settled::json
