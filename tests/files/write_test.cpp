#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "api/files/masks.h"
#include "tests/files/reading.h"

namespace settled::files {
namespace {

// Strings are glued from pieces that mean something in one of the formats.
class AwkwardValues {
 public:
  json::Value object(int depth) {
    json::Object members;
    for (std::size_t i = below(4); i > 0; --i) members[text()] = value(depth);
    return members;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::string text() {
    static const json::Array pieces = json::parse_trusted(R"([
      "a", "no", "null", "1", ".10", "0", "e3", " ", "\t", "\n", "\r", ":", "-", "#", "'", "\"",
      "\\", "<<", "*", "&", "!", "[", "{", "}", ",", "~", "/", "@", "=", "---", "é", "😀", "\u007f",
      "\u0085", "\u00a0", "\u2028", "\ufeff", "\uffff", "\u001b", "masked", "version"])")
                                          .get_array();
    std::string glued(below(200) == 0 ? 1100 : 0, 'k');
    for (std::size_t i = below(4); i > 0; --i) glued += pieces[below(pieces.size())].get_string();
    return glued;
  }

  json::Value value(int depth) {
    static const json::Array scalars =
        json::parse_trusted("[true, 0, -7, 0.1, 1e21, 1e-7, 5e-324, 9007199254740991]").get_array();
    const std::size_t choice = below(depth > 0 ? 4 : 2);
    if (choice == 0) return boost::json::string(text());
    if (choice == 1) return scalars[below(scalars.size())];
    if (choice == 2) return object(depth - 1);
    json::Array elements;
    for (std::size_t i = below(3); i > 0; --i) elements.push_back(value(depth - 1));
    return elements;
  }

  std::mt19937 random_{1};  // NOLINT(cert-msc*): a failure must repeat.
};

TEST(Writing, EveryConfigReadsBackWithoutANote) {
  AwkwardValues values;
  for (int i = 0; i < 3000; ++i) {
    const json::Value config = values.object(4);
    for (const Format format : {Format::json, Format::yaml, Format::toml}) {
      const std::string text = write_document(config, format).value();
      ASSERT_EQ(read_as(format, text), json::canonical(config)) << text;
    }
  }
}

TEST(Writing, LooksAsAPersonWouldWriteIt) {
  const json::Value config =
      json::parse_trusted(R"({"r": [{"p": "/a", "w": 0.1}], "t": {"c": "no"}, "u": "http://x"})");
  EXPECT_EQ(write_document(config, Format::yaml).value(),
            "r:\n  - p: /a\n    w: 0.1\nt:\n  c: \"no\"\nu: http://x\n");
  EXPECT_EQ(write_document(config, Format::toml).value(),
            "u = \"http://x\"\n\n[[r]]\np = \"/a\"\nw = 0.1\n\n[t]\nc = \"no\"\n");
}

TEST(Writing, TomlHasNoNull) {
  const json::Value config = json::parse_trusted(R"({"a": [1, {"b": null}]})");
  EXPECT_THAT(write_document(config, Format::toml).error().message, testing::HasSubstr("/a/1/b"));
  EXPECT_EQ(read_as(Format::yaml, write_document(config, Format::yaml).value()),
            json::canonical(config));
}

TEST(Writing, MasksKeepARefOnlyInArrays) {
  json::Value config = json::parse_trusted(R"({
    "a": {"masked": true, "preview": "sk-a…", "ref": "1.1"},
    "b": [{"c": {"masked": true, "preview": "sk-b…", "ref": "1.2"}}],
    "d": {"masked": true, "ref": "main", "other": 1}})");
  strip_masks(config);
  EXPECT_EQ(json::canonical(config),
            R"({"a":{"masked":true},"b":[{"c":{"masked":true,"ref":"1.2"}}],)"
            R"("d":{"masked":true,"other":1,"ref":"main"}})");
}

}  // namespace
}  // namespace settled::files
