#include "api/cli/kind_schemas.h"

#include <ranges>

#include "ledger/error.h"
#include "ledger/json/parse.h"

namespace settled::api {

CommandResult<const json::Value*> KindSchemas::find(std::string_view kind, std::string_view id) {
  if (fetched_.emplace(kind).second) {
    SETTLED_TRY(fetch(kind));
  }
  static const json::Value unknown;
  auto found = schemas_.find(fmt::format("{}/{}", kind, id));
  if (found == schemas_.end()) found = schemas_.find(kind);
  return found != schemas_.end() ? &found->second : &unknown;
}

// Under the heading of a kind or a policy, its definition is JSON on one indented line.
CommandResult<> KindSchemas::fetch(std::string_view kind) {
  const auto answer = remote_.call("get_docs", json::Object{{"kind", kind}});
  if (!answer && json::text(answer.error().refusal, "code") == "INVALID_ARGUMENTS") return {};
  SETTLED_TRY(answer);
  std::string heading;
  for (const auto piece : std::views::split(json::text(*answer, "docs"), '\n')) {
    const std::string_view line(piece.begin(), piece.end());
    if (line.starts_with("###")) heading = line.substr(line.find(' ') + 1);
    if (!line.starts_with("    {")) continue;
    const json::Value definition = json::parse(line).value_or(json::Value());
    if (const json::Value* schema = json::member(definition, "schema")) {
      schemas_.try_emplace(heading, *schema);
    }
  }
  return {};
}

}  // namespace settled::api
