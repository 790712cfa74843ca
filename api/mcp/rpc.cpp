#include "api/mcp/rpc.h"

namespace settled::api {

void Responder::result(const std::function<void(json::Writer&)>& write_members) {
  typed_result("complete", write_members);
}

void Responder::input_required(const json::Object& requests, std::string_view state) {
  typed_result("input_required", [&](json::Writer& out) {
    out.key("inputRequests").value(requests).key("requestState").string(state);
  });
}

void Responder::typed_result(std::string_view type,
                             const std::function<void(json::Writer&)>& write_members) {
  json::Writer out;
  out.begin_object().key("jsonrpc").string("2.0").key("id").value(id_).key("result").begin_object();
  write_members(out);
  if (era_ == Era::modern) {
    out.key("resultType").string(type).key("_meta").begin_object();
    out.key("io.modelcontextprotocol/serverInfo").raw(server_info).end_object();
  }
  reply_({.body = out.end_object().end_object().take(), .session_id = std::move(session_id_)});
}

void Responder::cacheable_result(std::uint64_t ttl_ms,
                                 const std::function<void(json::Writer&)>& write_members) {
  result([&](json::Writer& out) {
    write_members(out);
    if (era_ == Era::modern) out.key("ttlMs").number(ttl_ms).key("cacheScope").string("private");
  });
}

void Responder::error(const RpcError& error) {
  json::Writer out;
  out.begin_object().key("jsonrpc").string("2.0");
  // The modern schema has no null id; JSON-RPC itself, and so the legacy revisions, ask for one.
  if (!id_.is_null() || era_ == Era::legacy) out.key("id").value(id_);
  out.key("error")
      .begin_object()
      .key("code")
      .value(error.code)
      .key("message")
      .string(error.message);
  if (!error.data.empty()) out.key("data").value(error.data);
  const json::Value* wait = error.data.if_contains("retryAfterMs");
  reply_({error.status, out.end_object().end_object().take(),
          wait != nullptr ? wait->to_number<std::int64_t>() : 0});
}

}  // namespace settled::api
