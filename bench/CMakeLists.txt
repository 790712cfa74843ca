find_package(benchmark REQUIRED)
find_package(PostgreSQL REQUIRED)
pkg_check_modules(nghttp2 REQUIRED IMPORTED_TARGET libnghttp2)

add_executable(hot_functions hot_functions.cpp workload.cpp)
target_link_libraries(hot_functions PRIVATE projections benchmark::benchmark_main)

embed(${CMAKE_CURRENT_SOURCE_DIR}/compare/postgres.sql)
file(GLOB compare_sources CONFIGURE_DEPENDS compare/*.cpp)
add_executable(compare_peers ${compare_sources} workload.cpp)
target_link_libraries(compare_peers PRIVATE settled_options CLI11::CLI11 PostgreSQL::PostgreSQL
                      PkgConfig::nghttp2)

add_executable(scale scale/main.cpp scale/sample_ledger.cpp)
target_link_libraries(scale PRIVATE ${MIMALLOC} api_capabilities)
