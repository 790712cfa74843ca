cmake_minimum_required(VERSION 3.25)
project(settled VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(SETTLED_TESTS "Build the tests" ON)
option(SETTLED_BENCH "Build the benchmarks" OFF)
option(SETTLED_WERROR "Treat warnings as errors" ON)
option(SETTLED_LTO "Optimise across files: faster, and slower to link" ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ${SETTLED_LTO})

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

find_package(Boost 1.81 REQUIRED COMPONENTS json url)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
find_library(ROCKSDB rocksdb REQUIRED)
find_library(MIMALLOC mimalloc REQUIRED)
find_program(FLATC flatc REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)

add_library(settled_options INTERFACE)
target_include_directories(settled_options INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(settled_options SYSTEM INTERFACE ${generated})
target_compile_definitions(settled_options INTERFACE SETTLED_VERSION="${PROJECT_VERSION}"
                           BOOST_CONTAINER_DYN_LINK BOOST_JSON_DYN_LINK BOOST_URL_DYN_LINK
                           FMT_SHARED SPDLOG_SHARED_LIB SPDLOG_COMPILED_LIB SPDLOG_FMT_EXTERNAL)
# Designated initialisers leave out the members that keep their defaults. GCC 12 reports false
# overlaps in std::string's own concatenation (GCC bug 105651).
target_compile_options(settled_options INTERFACE -pthread -Wall -Wextra -Wpedantic -Wshadow
                       -Wno-missing-field-initializers -Wno-restrict
                       $<$<BOOL:${SETTLED_WERROR}>:-Werror>)
target_link_libraries(settled_options INTERFACE Boost::json fmt::fmt Threads::Threads)

# One precompiled header serves every room.
file(CONFIGURE OUTPUT ${generated}/precompiled.cpp CONTENT "")
add_library(settled_precompiled OBJECT ${generated}/precompiled.cpp)
target_link_libraries(settled_precompiled PRIVATE settled_options)
target_precompile_headers(settled_precompiled PRIVATE <algorithm> <chrono> <expected> <filesystem>
                          <functional> <map> <memory> <optional> <span> <string> <unordered_map>
                          <vector> <boost/json/value.hpp> <fmt/format.h>)

# room(<folder> <dependency>...) builds the folder's sources as a library: ledger/json is ledger_json.
function(room folder)
  string(REPLACE "/" "_" name ${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${generated}/precompiled.cpp ${sources})
  target_link_libraries(${name} PUBLIC settled_options ${ARGN})
  target_precompile_headers(${name} REUSE_FROM settled_precompiled)
endfunction()

# embed(<file>...) lets C++ write `#include "<file>.inc"` for the file's text as a string literal.
function(embed)
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${file})
    file(CONFIGURE OUTPUT ${generated}/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
endfunction()

file(GLOB embedded CONFIGURE_DEPENDS ledger/catalog/*.json api/capabilities/schemas/*.json
     api/capabilities/topics/*.md)
embed(${embedded})

# The console's files, as a list of {name, text}.
file(GLOB assets CONFIGURE_DEPENDS api/console/assets/*.html api/console/assets/*.css
     api/console/assets/*js api/console/assets/*.svg)
embed(${assets})
list(TRANSFORM assets REPLACE "^.*/(.*)$" "{\"\\1\",\n#include \"api/console/assets/\\1.inc\"\n},\n")
list(JOIN assets "" assets)
file(CONFIGURE OUTPUT ${generated}/api/console/assets.inc CONTENT "@assets@" @ONLY)

add_custom_command(
  OUTPUT ${generated}/ledger/log/envelope_generated.h
  COMMAND ${FLATC} --cpp --scoped-enums -o ${generated}/ledger/log
          ${PROJECT_SOURCE_DIR}/ledger/log/envelope.fbs
  DEPENDS ledger/log/envelope.fbs)

room(ledger/json PkgConfig::re2)
room(ledger/log ${ROCKSDB} OpenSSL::Crypto PkgConfig::xxhash)
target_sources(ledger_log PRIVATE ${generated}/ledger/log/envelope_generated.h)
room(ledger/rules ledger_json ledger_log Boost::url PkgConfig::utf8proc)
room(projections/store ledger_log)
room(projections projections_store ledger_rules)
room(replay projections)
room(api/engine replay spdlog::spdlog)
room(api/auth projections)
room(api/outbound CURL::libcurl Boost::url ledger_json ledger_log)
room(api/capabilities api_engine api_auth api_outbound)
room(api/mcp api_capabilities Boost::url)
room(api/console api_capabilities)
room(api/http api_console api_mcp)
room(api/files ledger_rules PkgConfig::tomlplusplus PkgConfig::yaml)
room(api/cli api_files api_http api_outbound CLI11::CLI11)

add_executable(settled api/cli/main.cpp)
# Linked first, mimalloc replaces malloc. Requests and rows are mostly freed by another thread.
target_link_libraries(settled PRIVATE ${MIMALLOC} api_cli)

if(SETTLED_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SETTLED_BENCH)
  add_subdirectory(bench)
endif()
