#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "api/cli/remote.h"
#include "api/outbound/http_client.h"
#include "ledger/json/value.h"

namespace settled::api {

// A message or batch from an MCP client on stdio.
struct BridgedMessage {
  std::string text;  // Sent as it came, so that the server judges the client's own bytes.
  json::Value body;
  std::string legacy_revision;  // What `initialize` agreed on, if it has run.
  std::string session_id;       // What it was issued, if anything.

  std::string_view method() const { return json::text(body, "method"); }

  // The member `name` of the message's `params`, or null.
  json::Value parameter(std::string_view name) const;

  // The revision that a modern message names. Empty for a legacy one.
  std::string modern_revision() const;

  // The ids that await an answer.
  json::Array request_ids() const;

  // Whether the answer is a stream that lasts until the client cancels it.
  bool is_subscription() const { return method() == "subscriptions/listen"; }
};

// The bridge's own codes lie outside the range that JSON-RPC reserves.
enum class BridgeError : std::int16_t {
  parse_error = -32700,
  server_unreachable = -31000,
  answer_not_json_rpc = -31001,
};

json::Value bridge_error(const json::Value& id, BridgeError code, std::string_view message,
                         const json::Value& data = {});

// Takes one JSON-RPC message or batch, on one line.
using MessageSink = std::function<void(std::string_view message)>;

// Sees the head of the answer, before any of its messages is passed on.
using HeadSink = std::function<void(const ResponseHead& head)>;

// Posts `message` to the server's MCP endpoint and passes on what comes back, as it comes. Unless
// `stop` is requested, every request gets an answer: the server's, or an error that says why not.
void relay_message(HttpClient& client, const RemoteAddress& server, const BridgedMessage& message,
                   const MessageSink& sink, const HeadSink& on_head, const std::stop_token& stop);

}  // namespace settled::api
