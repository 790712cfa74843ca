#include "ledger/json/pointer.h"

#include <gtest/gtest.h>

#include "tests/json/samples.h"

namespace settled::json {
namespace {

TEST(Pointer, EscapesAndUnescapesTokens) {
  std::string pointer;
  append_token(pointer, "a/~1");
  append_index(pointer, 12);
  append_token(pointer, "");
  EXPECT_EQ(pointer, "/a~1~01/12/");
  EXPECT_EQ(split_pointer(pointer), (Strings{"a/~1", "12", ""}));
  EXPECT_EQ(split_pointer(""), Strings{});
}

TEST(Pointer, RefusesMalformedText) {
  for (const char* pointer : {"a", "/a~", "/~2", "#/a"}) EXPECT_FALSE(split_pointer(pointer));
}

TEST(Pointer, BecomesADottedPath) {
  EXPECT_EQ(dotted("/changes/0/op"), "changes.0.op");
  EXPECT_EQ(dotted("/expected/service~1api"), "expected.service/api");
  EXPECT_EQ(dotted(""), "");
}

}  // namespace
}  // namespace settled::json
