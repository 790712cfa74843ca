#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "api/capabilities/service.h"
#include "api/capabilities/stream.h"
#include "api/capabilities/watch.h"
#include "api/mcp/open_prompts.h"

namespace settled::api {

// One POST to /mcp by an admitted caller. The views need only last for the call to handle().
struct McpRequest {
  std::string_view body;
  std::optional<std::string_view> version_header;
  std::optional<std::string_view> method_header;
  std::optional<std::string_view> name_header;
  std::string_view session_id;
};

struct McpResponse {
  unsigned status = 200;
  std::string body;  // Empty with status 202.
  std::int64_t retry_after_ms = 0;
  std::unique_ptr<Stream> stream;  // In place of a body.
  std::string session_id;          // To issue, if any.
};

using McpReply = std::move_only_function<void(McpResponse)>;

// MCP in both eras on one endpoint: 2026-07-28, and the revisions that begin with a handshake.
// No session is stored, so every request stands alone and survives a restart.
class McpEndpoint {
 public:
  enum class Eras : std::uint8_t { both, legacy_only };

  McpEndpoint(Service& service, Watches& watches, Eras eras)
      : service_(service), watches_(watches), eras_(eras) {}

  // Replies exactly once, perhaps later and from another thread.
  void handle(const McpRequest& request, Principal principal, Trace trace, McpReply reply) const;

 private:
  Service& service_;
  Watches& watches_;
  Eras eras_;
  mutable OpenPrompts prompts_;
};

}  // namespace settled::api
