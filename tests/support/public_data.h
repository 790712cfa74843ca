#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace settled::testing {

inline std::filesystem::path public_data() { return SETTLED_TEST_DATA; }

// A fixture for tests of public vectors: without the data they skip, except in CI, where they fail.
class PublicDataTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (std::filesystem::exists(public_data())) return;
    ASSERT_EQ(std::getenv("CI"), nullptr) << "CI needs the test data in " << public_data();
    GTEST_SKIP() << "no test data in " << public_data();
  }
};

}  // namespace settled::testing
