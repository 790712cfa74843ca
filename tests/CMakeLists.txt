find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

set(SETTLED_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Public test vectors")

add_library(test_options INTERFACE)
target_link_libraries(test_options INTERFACE settled_options GTest::gmock GTest::gtest_main rapidcheck)
target_compile_options(test_options INTERFACE -O0)
target_compile_definitions(test_options INTERFACE SETTLED_TEST_DATA="${SETTLED_TEST_DATA}"
                           SETTLED_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           SETTLED_PROGRAM="$<TARGET_FILE_DIR:settled>/settled")

add_library(test_precompiled OBJECT ${generated}/precompiled.cpp)
target_link_libraries(test_precompiled PRIVATE test_options)
target_precompile_headers(test_precompiled PRIVATE <expected> <filesystem> <boost/json/value.hpp>
                          <fmt/format.h> <gmock/gmock.h> <gtest/gtest.h>)

# suite(<folder> <dependency>...) builds tests/<folder> as the program <folder>_tests.
function(suite folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${generated}/precompiled.cpp ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_options ${ARGN})
  target_precompile_headers(${folder}_tests REUSE_FROM test_precompiled)
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
endfunction()

suite(json ledger_json)
suite(log ledger_log ledger_json)
suite(rules ledger_rules)
suite(files api_files)
suite(projections replay)
suite(scenarios api_mcp)
# Relinking is what makes CTest list the transcripts anew.
file(GLOB transcripts CONFIGURE_DEPENDS scenarios/*.txt)
set_target_properties(scenarios_tests PROPERTIES LINK_DEPENDS "${transcripts}")
