#include "ledger/json/write.h"

#include <gtest/gtest.h>

#include "ledger/json/parse.h"
#include "tests/support/files.h"
#include "tests/support/public_data.h"

namespace settled::json {
namespace {

using CanonicalVectors = testing::PublicDataTest;

TEST_F(CanonicalVectors, AllMatch) {
  const std::filesystem::path folder = testing::public_data() / "canonical-json";
  int vectors = 0;
  for (const auto& input : std::filesystem::directory_iterator(folder / "input")) {
    EXPECT_EQ(canonical(parse(testing::read_file(input.path())).value()),
              testing::read_file(folder / "output" / input.path().filename()));
    ++vectors;
  }
  EXPECT_GE(vectors, 6);
}

TEST(Write, PrintsNumbersAsEcmaScriptDoes) {
  EXPECT_EQ(compact(-0.0), "0");
  EXPECT_EQ(compact(0.5), "0.5");
  EXPECT_EQ(compact(-123.456), "-123.456");
  EXPECT_EQ(compact(100.0), "100");
  EXPECT_EQ(compact(0.0000012), "0.0000012");
  EXPECT_EQ(compact(1.2e-7), "1.2e-7");
  EXPECT_EQ(compact(999999999999999900000.0), "999999999999999900000");
  EXPECT_EQ(compact(1e21), "1e+21");
  EXPECT_EQ(compact(5e-324), "5e-324");
}

TEST(Write, EscapesOnlyWhatItMust) {
  EXPECT_EQ(compact(parse_trusted(R"("\u0000\b\t\n\f\r\u001F\"\\\/\u007f\u00e9")")),
            "\"\\u0000\\b\\t\\n\\f\\r\\u001f\\\"\\\\/\x7Fé\"");
}

TEST(Write, SortsMembersOnlyInCanonicalForm) {
  const Value value = parse_trusted(R"({"b": [1, {}], "a": {"d": [], "c": null}})");
  EXPECT_EQ(canonical(value), R"({"a":{"c":null,"d":[]},"b":[1,{}]})");
  EXPECT_EQ(compact(value), R"({"b":[1,{}],"a":{"d":[],"c":null}})");
  EXPECT_EQ(indented(value), R"({
  "b": [
    1,
    {}
  ],
  "a": {
    "d": [],
    "c": null
  }
})");
}

TEST(Writer, PlacesCommas) {
  Writer writer;
  writer.begin_object().key("a").begin_array().end_array().key("b\n").begin_array();
  writer.number(1).string("x").boolean(false).null().begin_object().end_object();
  writer.raw("[2]").value(0.5).end_array().key("c").boolean(true).end_object();
  EXPECT_EQ(writer.take(), R"({"a":[],"b\n":[1,"x",false,null,{},[2],0.5],"c":true})");
}

}  // namespace
}  // namespace settled::json
