#pragma once

#include <string>
#include <string_view>

#include "api/cli/remote.h"

// Reading what a NAME of `get` stands for: a kind, or a key.
namespace settled::api {

struct Reading {
  json::Array resources;
  json::Array refused;
};

bool names_one_resource(std::string_view name);

// Arguments with `at`, unless it is empty.
json::Object arguments_at(const std::string& at);

CommandResult<Reading> read_all_pages(Remote& remote, std::string_view name, const std::string& at);

}  // namespace settled::api
