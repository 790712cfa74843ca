#pragma once

#include <expected>
#include <functional>
#include <string>
#include <string_view>

#include "api/mcp/endpoint.h"

// JSON-RPC as MCP uses it.
namespace settled::api {

enum class Era : std::uint8_t { legacy, modern };

struct RpcError {
  static constexpr int parse_error = -32700;
  static constexpr int invalid_request = -32600;
  static constexpr int method_not_found = -32601;
  static constexpr int invalid_params = -32602;
  static constexpr int internal = -32603;
  static constexpr int over_budget = -32000;
  static constexpr int legacy_resource_not_found = -32002;
  static constexpr int header_mismatch = -32020;
  static constexpr int unsupported_version = -32022;

  int code;
  unsigned status;  // HTTP's.
  std::string message;
  json::Object data;
};

// Answers one request.
class Responder {
 public:
  Responder(json::Value id, Era era, McpReply reply)
      : id_(std::move(id)), era_(era), reply_(std::move(reply)) {}

  const json::Value& id() const { return id_; }
  Era era() const { return era_; }

  void issue_session(std::string id) { session_id_ = std::move(id); }  // With the result.

  // `write_members` writes into the open result object.
  void result(const std::function<void(json::Writer&)>& write_members);
  // The same for a result that a client may keep for `ttl_ms`.
  void cacheable_result(std::uint64_t ttl_ms,
                        const std::function<void(json::Writer&)>& write_members);
  // Asks a modern client to repeat its request with the answers to `requests`, and with `state`.
  void input_required(const json::Object& requests, std::string_view state);
  void error(const RpcError& error);
  // The stream's last message is the answer.
  void stream(std::unique_ptr<Stream> messages) { reply_({.stream = std::move(messages)}); }

 private:
  void typed_result(std::string_view type, const std::function<void(json::Writer&)>& write_members);

  json::Value id_;  // Null where it could not be read.
  Era era_;
  McpReply reply_;
  std::string session_id_;
};

inline constexpr std::string_view server_info =
    R"({"name":"settled","version":")" SETTLED_VERSION "\"}";

}  // namespace settled::api
