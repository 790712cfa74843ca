#include "api/cli/reading.h"

#include "ledger/error.h"

namespace settled::api {

bool names_one_resource(std::string_view name) { return name.contains('/'); }

json::Object arguments_at(const std::string& at) {
  json::Object arguments;
  if (!at.empty()) arguments["at"] = point_argument(at);
  return arguments;
}

CommandResult<Reading> read_all_pages(Remote& remote, std::string_view name,
                                      const std::string& at) {
  const std::size_t slash = name.find('/');
  json::Object arguments = arguments_at(at);
  arguments["kinds"].emplace_array().emplace_back(name.substr(0, slash));
  if (names_one_resource(name)) {
    arguments["ids"].emplace_array().emplace_back(name.substr(slash + 1));
  }
  Reading reading;
  while (true) {
    const auto page = remote.call("get_settings", arguments);
    SETTLED_TRY(page);
    for (const json::Value& resource : json::items(*page, "resources")) {
      // A singleton answers whatever id is asked for.
      const bool answers_other_key = names_one_resource(name) && json::text(resource, "id").empty();
      if (!answers_other_key) reading.resources.push_back(resource);
    }
    for (const json::Value& refused : json::items(*page, "refused")) {
      reading.refused.push_back(refused);
    }
    const std::string_view cursor = json::text(*page, "nextCursor");
    if (cursor.empty()) return reading;
    arguments["cursor"] = cursor;
  }
}

}  // namespace settled::api
