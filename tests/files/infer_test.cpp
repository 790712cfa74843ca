#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "api/files/infer_schema.h"
#include "ledger/json/schema.h"
#include "tests/files/reading.h"

namespace settled::files {
namespace {

InferredSchema inferred_from(const std::vector<std::string>& texts) {
  std::vector<Document> documents;
  std::vector<const Document*> pointers;
  documents.reserve(texts.size());
  pointers.reserve(texts.size());
  for (const std::string& text : texts) {
    pointers.push_back(&documents.emplace_back(read_document(text, Format::yaml).value()));
  }
  return infer_schema(pointers, SwitchWords::text);
}

bool fits(const InferredSchema& inferred, std::string_view text) {
  Document document = read_document(text, Format::yaml).value();
  return settle(document, inferred.schema, SwitchWords::text) &&
         json::Schema::compile(inferred.schema).value().validate(document.value, 1).issues.empty();
}

TEST(Inference, AllowsTheNextEditAndCatchesSlips) {
  const auto inferred =
      inferred_from({"n: 1\nl: [a]\no: {b: true}\nz: ~\ne: []\nversion: 1.9\ndebug: no\nmode: 010\n"
                     "go: 1.19\ntag: 1.20\nprice: 1.5"});
  for (const char* edit : {"n: 1.5", "n: ~", "new: 1", "l: [a, b, c]", "o: {c: 1}", "z: [1]",
                           "e: [{}]", "version: 1.9.1", "debug: false", "mode: 8", "{}",
                           "go: 1.20.1", "tag: 1.25.1", "tag: 1.21"}) {
    EXPECT_TRUE(fits(inferred, edit)) << edit;
  }
  for (const char* slip :
       {"n: one", "n: '1'", "l: a", "l: [[a]]", "o: {b: maybe}", "o: 1", "price: low"}) {
    EXPECT_FALSE(fits(inferred, slip)) << slip;
  }
}

TEST(Inference, OtherFilesSettleWordsButNeverMakeNumbersOfPaddedOnes) {
  const std::string doubtful = "enabled: no\ncountry: no\nzip: 01234\nversion: 1.10\npython: 3.10";
  const auto inferred =
      inferred_from({doubtful, "enabled: true\ncountry: se\nzip: 90210\nversion: 2\npython: '3'"});
  EXPECT_EQ(read_as(Format::yaml, doubtful, json::compact(inferred.schema)),
            R"({"country":"no","enabled":false,"python":"3.10","version":"1.10","zip":"01234"})"
            " note:3 note:4");
}

TEST(Inference, SaysWhatIsSealedAndHoldsNothingOfIt) {
  const auto inferred = inferred_from({R"(
    name: hunter2
    pin: 1234
    passwordMinLength: 12
    secretTtl: hunter2
    passwordRequired: true
    credentials: {hunter2: x}
    hooks: [{botToken: hunter2}]
    db: postgres://app:hunter2@db/main)"});
  EXPECT_THAT(inferred.sealed, testing::ElementsAre("/credentials", "/db", "/hooks/*/botToken",
                                                    "/pin", "/secretTtl"));
  EXPECT_TRUE(fits(inferred, "pin: abcd"));
  const std::string schema = json::compact(inferred.schema);
  EXPECT_FALSE(schema.contains("hunter2")) << schema;
  EXPECT_EQ(schema.find("x-secret"), schema.rfind("x-secret"));
  EXPECT_EQ(inferred.schema.at_pointer("/properties/passwordMinLength/x-secret"), false);
}

TEST(Inference, LeavesOpenWhatIsTooWideOrTooDeep) {
  std::string wide = "n: 1\nhosts:\n";
  for (int i = 0; i < 20'000; ++i) wide += fmt::format("  host{}: {{port: 1}}\n", i);
  const std::string deep = "d: " + std::string(60, '[') + std::string(60, ']');
  const auto inferred = inferred_from({wide, deep});
  EXPECT_TRUE(inferred.partial);
  EXPECT_LT(json::compact(inferred.schema).size(), 2000);
  EXPECT_TRUE(fits(inferred, wide));
  EXPECT_TRUE(fits(inferred, deep));
  EXPECT_FALSE(fits(inferred, "n: one"));
}

}  // namespace
}  // namespace settled::files
