#include "api/cli/mcp_relay.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <span>
#include <utility>
#include <vector>

#include "api/cli/terminal.h"
#include "api/cli/views.h"
#include "api/outbound/event_stream.h"
#include "ledger/json/parse.h"
#include "ledger/json/write.h"
#include "ledger/log/crypto.h"

namespace settled::api {
namespace {

std::span<const json::Value> messages_in(const json::Value& body) {
  if (body.is_array()) return {body.get_array().data(), body.get_array().size()};
  return {&body, 1};
}

// Text that would not survive in a header travels as =?base64?...?=.
std::string mirror_value(std::string_view text) {
  const bool survives = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }) &&
                        !text.starts_with(' ') && !text.ends_with(' ') &&
                        !text.starts_with("=?base64?");
  return survives ? std::string(text) : fmt::format("=?base64?{}?=", ledger::to_base64(text));
}

OutboundRequest request_for(const RemoteAddress& server, const BridgedMessage& message) {
  OutboundRequest request = server.post("/mcp", message.text);
  if (message.is_subscription()) request.timeout = {};
  request.headers.push_back({"Accept", "application/json, text/event-stream"});
  const std::string modern = message.modern_revision();
  if (const std::string& revision = modern.empty() ? message.legacy_revision : modern;
      !revision.empty()) {
    request.headers.push_back({"MCP-Protocol-Version", mirror_value(revision)});
  }
  if (!message.session_id.empty())
    request.headers.push_back({"Mcp-Session-Id", message.session_id});
  if (modern.empty()) return request;

  const std::string_view method = message.method();
  request.headers.push_back({"Mcp-Method", mirror_value(method)});
  if (method == "tools/call" || method == "prompts/get" || method == "resources/read") {
    const json::Value name = message.parameter(method == "resources/read" ? "uri" : "name");
    if (name.is_string()) request.headers.push_back({"Mcp-Name", mirror_value(name.get_string())});
  }
  return request;
}

// Passes on the server's messages, and keeps track of the requests that none has answered.
class AnswerRelay {
 public:
  AnswerRelay(const BridgedMessage& message, const MessageSink& sink)
      : sink_(sink), unanswered_(message.request_ids()), batch_(message.body.is_array()) {}

  bool all_answered() const { return unanswered_.empty(); }

  // Returns false, and passes on nothing, if `text` is not JSON-RPC.
  bool pass_on(std::string text) {
    // Parsed only for its envelope, which nests a config deeper than json::parse() goes.
    boost::json::parse_options options;
    options.max_depth = 2 * json::max_document_depth;
    boost::system::error_code malformed;
    json::Value body = boost::json::parse(text, malformed, {}, options);
    const auto messages = messages_in(body);
    if (messages.empty() || json::text(messages.front(), "jsonrpc") != "2.0") return false;

    const json::Value* id = json::member(body, "id");
    const bool anonymous = id == nullptr || id->is_null();
    if (anonymous && json::member(body, "error") != nullptr && !all_answered()) {
      // The server refused before it read an id. The client would wait for ever.
      answer_the_rest([&body](const json::Value& awaited) {
        body.get_object()["id"] = awaited;
        return body;
      });
      return true;
    }
    for (const json::Value& message : messages) note_answer(message);
    // In valid JSON a line break can only be white space.
    std::erase_if(text, [](char c) { return c == '\n' || c == '\r'; });
    sink_(text);
    return true;
  }

  void fail(BridgeError code, std::string_view message, const json::Value& data = {}) {
    print_problem(message);
    answer_the_rest([&](const json::Value& id) { return bridge_error(id, code, message, data); });
  }

  // On stdio no stream closes, so a notification tells the client that this one has.
  void end_subscription(const BridgedMessage& listen) {
    if (!all_answered()) {
      fail(BridgeError::server_unreachable,
           "The subscription was cut off. Listen again, and read its resources anew.");
    }
    for (const json::Value& id : listen.request_ids()) {
      const json::Object meta{{"io.modelcontextprotocol/subscriptionId", id}};
      sink_(json::compact(
          json::Object{{"jsonrpc", "2.0"},
                       {"method", "notifications/cancelled"},
                       {"params", json::Object{{"requestId", id}, {"_meta", meta}}}}));
    }
  }

 private:
  void note_answer(const json::Value& message) {
    const json::Value* id = json::member(message, "id");
    if (id == nullptr || json::member(message, "method") != nullptr) return;
    auto* const found = std::ranges::find(unanswered_, *id);
    if (found != unanswered_.end()) unanswered_.erase(found);
  }

  void answer_the_rest(const std::function<json::Value(const json::Value& id)>& answer_to) {
    if (all_answered()) return;
    json::Array answers;
    for (const json::Value& id : std::exchange(unanswered_, {})) answers.push_back(answer_to(id));
    sink_(batch_ ? json::compact(answers) : json::compact(answers.front()));
  }

  const MessageSink& sink_;
  json::Array unanswered_;
  bool batch_;
};

void fail_on_foreign_answer(AnswerRelay& answers, const RemoteAddress& server, int status,
                            std::string_view body) {
  std::string message = fmt::format("{} answered HTTP {}", server.name(), status);
  json::Object data;
  data["status"] = status;
  const auto refusal = json::parse(body);
  if (refusal && !json::text(*refusal, "error").empty()) {
    message += fmt::format(": {}", json::text(*refusal, "error"));
    if (const auto hint = json::text(*refusal, "hint"); !hint.empty()) {
      message += fmt::format(" {}", hint);
    }
    data["refusal"] = *refusal;
  } else {
    message += " without a JSON-RPC answer.";
  }
  if (status == 401) message += " Check SETTLED_KEY.";
  answers.fail(BridgeError::answer_not_json_rpc, message, data);
}

}  // namespace

json::Value BridgedMessage::parameter(std::string_view name) const {
  const json::Value* params = json::member(body, "params");
  const json::Value* found = params != nullptr ? json::member(*params, name) : nullptr;
  return found != nullptr ? *found : json::Value();
}

std::string BridgedMessage::modern_revision() const {
  return field_text(parameter("_meta"), "io.modelcontextprotocol/protocolVersion");
}

json::Array BridgedMessage::request_ids() const {
  json::Array ids;
  for (const json::Value& message : messages_in(body)) {
    const json::Value* id = json::member(message, "id");
    const bool is_response =
        json::member(message, "result") != nullptr || json::member(message, "error") != nullptr;
    if (id != nullptr && !is_response) ids.push_back(*id);
  }
  return ids;
}

json::Value bridge_error(const json::Value& id, BridgeError code, std::string_view message,
                         const json::Value& data) {
  json::Object error{{"code", std::to_underlying(code)}, {"message", printable(message)}};
  if (!data.is_null()) error["data"] = data;
  return json::Object{{"jsonrpc", "2.0"}, {"id", id}, {"error", error}};
}

void relay_message(HttpClient& client, const RemoteAddress& server, const BridgedMessage& message,
                   const MessageSink& sink, const HeadSink& on_head, const std::stop_token& stop) {
  const OutboundRequest request = request_for(server, message);
  AnswerRelay answers(message, sink);
  EventStreamReader events;
  std::string body;
  bool streamed = false;
  const auto receive = [&](const ResponseHead& head, std::string_view piece) {
    if (!streamed && body.empty()) on_head(head);
    if (head.media_type == "text/event-stream") {
      streamed = true;
      for (ServerSentEvent& event : events.read(piece)) answers.pass_on(std::move(event.data));
    } else {
      body += piece;
    }
    return body.size() <= request.max_response_bytes;
  };
  const auto head = client.stream(request, receive, stop);
  if (stop.stop_requested()) return;
  if (streamed && message.is_subscription()) {
    answers.end_subscription(message);
    return;
  }
  if (!head) {
    answers.fail(BridgeError::server_unreachable, server.explain(head.error()));
    return;
  }
  const bool accepted = answers.pass_on(body) || head->status / 100 == 2;
  if (!accepted || !answers.all_answered()) {
    fail_on_foreign_answer(answers, server, head->status, body);
  }
}

}  // namespace settled::api
