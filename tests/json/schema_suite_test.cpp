// Holds the validator to the JSON Schema Test Suite: a group is either refused for a reason that
// docs/schemas.md lists, or all of its cases pass.

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <boost/json/parse.hpp>

#include <map>

#include "ledger/json/parse.h"
#include "ledger/json/pointer.h"
#include "ledger/json/schema.h"
#include "ledger/json/write.h"
#include "tests/support/files.h"
#include "tests/support/public_data.h"

namespace settled::json {
namespace {

// The first column of the table under "Refused keywords".
std::string documented_refusals() {
  const std::string page = testing::read_file(SETTLED_SOURCE_DIR "/docs/schemas.md");
  std::istringstream lines(page.substr(page.find("## Refused keywords") + 1));
  std::string keywords;
  for (std::string line; std::getline(lines, line) && !line.starts_with("## ");) {
    if (line.starts_with("| ")) keywords += line.substr(0, line.find('|', 1));
  }
  return keywords;
}

// One file has integers beyond 2^53, which parse() refuses.
Value suite_groups(const std::filesystem::path& file) {
  const std::string text = testing::read_file(file);
  auto groups = parse(text);
  return groups ? std::move(*groups) : boost::json::parse(text);
}

// A reference within the schema may fail only where an `$id` gives it another meaning.
bool is_plain_local_reference(const Value& schema, const Issue& issue) {
  const Value& culprit = schema.at_pointer(issue.path);
  return issue.path.ends_with("/$ref") && culprit.as_string().starts_with("#/") &&
         !compact(schema).contains("\"$id\"");
}

using SchemaSuite = testing::PublicDataTest;

TEST_F(SchemaSuite, EveryCasePassesUnlessItsSchemaIsRefusedAsDocumented) {
  const std::string documented = documented_refusals();
  std::size_t passed = 0;
  std::size_t refused = 0;
  std::map<std::string, std::size_t> refused_by_keyword;
  for (const auto& file :
       std::filesystem::directory_iterator(testing::public_data() / "json-schema")) {
    if (file.path().extension() != ".json") continue;
    const Value groups = suite_groups(file.path());
    for (const Value& group : groups.as_array()) {
      SCOPED_TRACE(fmt::format("{}: {}", file.path().stem().string(), text(group, "description")));
      const auto schema = Schema::compile(group.at("schema"));
      if (schema) {
        for (const Value& test : items(group, "tests")) {
          const bool valid = schema->validate(test.at("data"), 20).issues.empty();
          EXPECT_EQ(valid, flag(test, "valid")) << text(test, "description");
          passed += valid == flag(test, "valid") ? 1 : 0;
        }
        continue;
      }
      for (const Issue& issue : schema.error()) {
        const std::string keyword = split_pointer(issue.path).value().back();
        EXPECT_TRUE(documented.contains('`' + keyword + '`')) << issue.path << " " << issue.message;
        EXPECT_FALSE(is_plain_local_reference(group.at("schema"), issue)) << issue.path;
      }
      refused += items(group, "tests").size();
      refused_by_keyword[split_pointer(schema.error().front().path).value().back()] +=
          items(group, "tests").size();
    }
  }
  fmt::print("{} cases passed; {} refused with their schema:\n", passed, refused);
  for (const auto& [keyword, cases] : refused_by_keyword) fmt::print("  {} {}\n", cases, keyword);
  EXPECT_GE(passed, 814U);
}

}  // namespace
}  // namespace settled::json
