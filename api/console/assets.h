#pragma once

#include <string>
#include <string_view>

namespace settled::api {

// A file of assets/, which the build puts into the program.
struct Asset {
  std::string_view name;
  std::string_view content;
  std::string_view content_type;
  std::string etag;  // With its quotes.
};

const Asset* find_asset(std::string_view name);

}  // namespace settled::api
