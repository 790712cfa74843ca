#pragma once

#include <span>
#include <string>
#include <string_view>

#include "api/cli/remote.h"

// What the commands about the past share.
namespace settled::api {

// The arguments `kinds` and `keys`. A singleton's key is its kind, so a bare name is a kind.
json::Object selection_arguments(std::span<const std::string> names);

// Adds the point, unless it is empty.
void add_point(json::Object& arguments, std::string_view name, const std::string& typed);

// The last page's answer, with the array `list` of every page.
CommandResult<json::Value> call_for_all_pages(Remote& remote, std::string_view capability,
                                              json::Object arguments, std::string_view list);

}  // namespace settled::api
