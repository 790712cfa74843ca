#include "ledger/json/diff.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "ledger/json/write.h"
#include "tests/json/samples.h"

namespace settled::json {
namespace {

Strings diff_lines(std::string_view before, std::string_view after, std::size_t max_entries = 200) {
  const Value old = parse_trusted(before);
  const Value now = parse_trusted(after);
  const auto side = [](const Value* value) { return value != nullptr ? compact(*value) : "-"; };
  const Diff found = diff(old, now, max_entries);
  Strings lines;
  for (const Difference& entry : found.entries) {
    lines.push_back(fmt::format("{}: {} {}", entry.path, side(entry.before), side(entry.after)));
  }
  if (found.truncated) lines.emplace_back("truncated");
  return lines;
}

TEST(Diff, GoesDepthFirstInCodeUnitOrder) {
  EXPECT_EQ(diff_lines(R"({"\uFB33": 1, "b": {"y": 1, "x": 1}, "a/": {"k": 1}})",
                       R"({"😀": null, "b": {"x": 2, "y": 1}})"),
            (Strings{R"(/a~1: {"k":1} -)", "/b/x: 1 2", "/😀: - null", "/\uFB33: 1 -"}));
}

TEST(Diff, ComparesAllButObjectsWhole) {
  EXPECT_EQ(diff_lines(R"({"a": [1, 2]})", R"({"a": [1, 3]})"), Strings{"/a: [1,2] [1,3]"});
  EXPECT_EQ(diff_lines("{}", "null"), Strings{": {} null"});
}

TEST(Diff, IgnoresMemberOrderAndSpelling) {
  EXPECT_EQ(diff_lines(R"([{"a": 1, "b": 2}])", R"([{"b": 2.0, "a": 1}])"), Strings{});
}

TEST(Diff, IsTruncatedOnlyWhenSomethingIsDropped) {
  EXPECT_EQ(diff_lines(R"({"z": {}})", R"({"a": 1, "z": {}})", 1), Strings{"/a: - 1"});
  EXPECT_EQ(diff_lines("{}", R"({"a": 1, "b": 2})", 1), (Strings{"/a: - 1", "truncated"}));
}

TEST(Equal, ComparesNumbersByValue) {
  EXPECT_TRUE(equal(Array{1, 2U}, Array{1.0, 2}));
  EXPECT_FALSE(equal(1, 1.5));
  EXPECT_FALSE(equal(1, true));
}

}  // namespace
}  // namespace settled::json
