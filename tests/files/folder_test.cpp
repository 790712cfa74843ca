#include <gtest/gtest.h>

#include "api/files/folder.h"

namespace settled::files {
namespace {

TEST(FileNames, GiveBackTheirIds) {
  for (const auto& [id, file] : {std::pair("prod/api", "prod/api.json"),
                                 {"a.json", "a.json.json"},
                                 {"a.json/b.YML/c", "a%2Ejson/b%2EYML/c.json"},
                                 {".a/.b", "%2Ea/%2Eb.json"},
                                 {"../x", "%2E./x.json"},
                                 {"100%", "100%.json"},
                                 {"%2E%252E", "%252E%25252E.json"}}) {
    EXPECT_EQ(file_of_id(id, Format::json).value(), file);
    EXPECT_EQ(id_of_file(file), id);
  }
}

TEST(FileNames, AreRefusedForIdsThatNoPathHolds) {
  EXPECT_FALSE(file_of_id("/etc/x", Format::json));
  EXPECT_FALSE(file_of_id(std::string(251, 'a'), Format::json));
}

}  // namespace
}  // namespace settled::files
