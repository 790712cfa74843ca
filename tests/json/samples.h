#pragma once

#include <gmock/gmock.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/json/parse.h"
#include "ledger/json/schema.h"

namespace settled::json {

using Strings = std::vector<std::string>;

inline std::string repeated(std::string_view piece, std::size_t times) {
  std::string text;
  for (std::size_t done = 0; done < times; ++done) text += piece;
  return text;
}

// Each issue as "<code> <path>".
inline Strings summaries(const std::vector<Issue>& issues) {
  Strings lines;
  for (const Issue& issue : issues) lines.push_back(issue.code + " " + issue.path);
  return lines;
}

// Throws, and so fails the test, if the schema is refused.
inline Schema compiled(std::string_view schema, Lengths lengths = Lengths::code_points) {
  auto result = Schema::compile(parse_trusted(schema), lengths);
  EXPECT_TRUE(result.has_value()) << result.error().front().message;
  return result.value();
}

inline Validation validated(std::string_view schema, std::string_view value) {
  return compiled(schema).validate(parse_trusted(value), 20);
}

// `{"$defs": {"0": <link>, ..., "<links>": <last>}, "$ref": "#/$defs/0"}`, where NEXT in `link`
// stands for a reference to the following definition.
inline std::string chained_schema(std::string_view link, int links, std::string_view last) {
  std::string schema = R"({"$ref": "#/$defs/0", "$defs": {)";
  for (int index = 0; index < links; ++index) {
    std::string definition(link);
    for (std::size_t at = 0; (at = definition.find("NEXT")) != std::string::npos;) {
      definition.replace(at, 4, R"("$ref": "#/$defs/)" + std::to_string(index + 1) + '"');
    }
    schema += '"' + std::to_string(index) + "\": " + definition + ",";
  }
  return schema + '"' + std::to_string(links) + "\": " + std::string(last) + "}}";
}

}  // namespace settled::json
