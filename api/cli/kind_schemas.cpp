#include "api/cli/kind_schemas.h"

#include "ledger/error.h"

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

CommandResult<> KindSchemas::fetch(std::string_view kind) {
  const auto answer = remote_.call("get_kind", json::Object{{"kind", kind}});
  // The plan says better why a kind cannot be read.
  const std::string_view category = answer ? "" : json::text(answer.error().refusal, "category");
  if (category == "invalid_request" || category == "permission") return {};
  SETTLED_TRY(answer);
  if (const json::Value* schema = json::member(*answer, "schema"))
    schemas_.try_emplace(std::string(kind), *schema);
  for (const json::Value& policy : json::items(*answer, "policies")) {
    schemas_.try_emplace(fmt::format("{}/{}", kind, json::text(policy, "id")), policy.at("schema"));
  }
  return {};
}

}  // namespace settled::api
