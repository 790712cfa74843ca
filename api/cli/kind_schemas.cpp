#include "api/cli/kind_schemas.h"

#include "ledger/error.h"
#include "ledger/json/parse.h"

namespace settled::api {

CommandResult<const json::Value*> KindSchemas::find(std::string_view kind, std::string_view id) {
  if (!schemas_) {
    const auto answer = remote_.call("get_docs", json::Object());
    SETTLED_TRY(answer);
    schemas_.emplace();
    // Under a kind's heading, its definition is JSON on one indented line.
    std::string heading;
    for (std::string_view rest = json::text(*answer, "docs"); !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      if (line.starts_with("###")) heading = line.substr(line.find(' ') + 1);
      if (!line.starts_with("    {")) continue;
      const json::Value definition = json::parse(line).value_or(json::Value());
      if (const json::Value* schema = json::member(definition, "schema")) {
        schemas_->try_emplace(heading, *schema);
      }
    }
  }
  static const json::Value unknown;
  auto found = schemas_->find(fmt::format("{}/{}", kind, id));
  if (found == schemas_->end()) found = schemas_->find(kind);
  return found != schemas_->end() ? &found->second : &unknown;
}

}  // namespace settled::api
