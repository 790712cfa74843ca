#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "api/cli/remote.h"

namespace settled::api {

// The server's schemas, fetched when first needed. They come from get_docs, which alone has those
// of built-in kinds, and gives a key with prefixes the schema of a kind whose definition is out of
// its reach. So a file reads the same under every key.
class KindSchemas {
 public:
  explicit KindSchemas(Remote& remote) : remote_(remote) {}

  // The schema of one resource, or a null value if none is known. It lives as long as this does.
  CommandResult<const json::Value*> find(std::string_view kind, std::string_view id);

 private:
  using ByHeading = std::map<std::string, json::Value, std::less<>>;  // A kind, or a policy's key.

  Remote& remote_;
  std::optional<ByHeading> schemas_;
};

}  // namespace settled::api
