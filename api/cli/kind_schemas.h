#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "api/cli/remote.h"

namespace settled::api {

// The server's schemas, each fetched when first needed. They come from get_kind, which has those of
// built-in kinds too, and gives a key with prefixes the schema of a kind whose definition is out of
// its reach. So a file reads the same under every key.
class KindSchemas {
 public:
  explicit KindSchemas(Remote& remote) : remote_(remote) {}

  // The schema of one resource, which lives as long as this does. A null value for a kind that is
  // unknown or out of reach, whose changes the server will refuse.
  CommandResult<const json::Value*> find(std::string_view kind, std::string_view id);

 private:
  CommandResult<> fetch(std::string_view kind);

  Remote& remote_;
  std::set<std::string, std::less<>> fetched_;
  std::map<std::string, json::Value, std::less<>> schemas_;  // By kind, or by a policy's key.
};

}  // namespace settled::api
