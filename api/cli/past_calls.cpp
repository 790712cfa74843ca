#include "api/cli/past_calls.h"

#include "ledger/error.h"

namespace settled::api {

json::Object selection_arguments(std::span<const std::string> names) {
  json::Array kinds;
  json::Array keys;
  for (const std::string& name : names) (name.contains('/') ? keys : kinds).emplace_back(name);
  return {{"kinds", std::move(kinds)}, {"keys", std::move(keys)}};
}

void add_point(json::Object& arguments, std::string_view name, const std::string& typed) {
  if (!typed.empty()) arguments[name] = point_argument(typed);
}

CommandResult<json::Value> call_for_all_pages(Remote& remote, std::string_view capability,
                                              json::Object arguments, std::string_view list) {
  json::Array entries;
  while (true) {
    auto page = remote.call(capability, arguments);
    SETTLED_TRY(page);
    for (const json::Value& entry : json::items(*page, list)) entries.push_back(entry);
    arguments["cursor"] = json::text(*page, "nextCursor");
    if (!json::text(*page, "nextCursor").empty()) continue;
    page->as_object()[list] = std::move(entries);
    return page;
  }
}

}  // namespace settled::api
