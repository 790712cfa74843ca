#include "api/mcp/methods.h"

namespace settled::api {
namespace {

json::Value tool_of(const Capability& capability) {
  const json::Value& contract = capability.contract();
  const bool reads = capability.reads();
  json::Object tool{{"name", capability.name},
                    {"title", contract.at("title")},
                    {"description", contract.at("description")},
                    {"inputSchema", contract.at("input")},
                    {"annotations",
                     {{"readOnlyHint", reads},
                      {"destructiveHint", !reads},
                      {"idempotentHint", reads},
                      {"openWorldHint", !reads && !json::flag(contract, "closedWorld")}}}};
  if (reads) {
    // Some clients hold a refusal to this schema too, so it may not insist on any member.
    (tool["outputSchema"] = contract.at("output")).as_object().erase("required");
  }
  if (const json::Value* meta = json::member(contract, "meta")) tool["_meta"] = *meta;
  return tool;
}

}  // namespace

void list_tools(Exchange& exchange) {
  static const std::string tools = [] {
    json::Array listed;
    for (const Capability& capability : capabilities()) {
      if (capability.callers == Callers::anyone) listed.push_back(tool_of(capability));
    }
    return json::compact(listed);
  }();
  exchange.responder.cacheable_result(fixed_content_ttl_ms,
                                      [](json::Writer& out) { out.key("tools").raw(tools); });
}

void respond_as_tool(Responder& responder, const Answer& answer, bool structured) {
  responder.result([&](json::Writer& out) {
    out.key("content").begin_array().begin_object().key("type").string("text");
    out.key("text").string(answer.body).end_object().end_array();
    if (structured && !answer.refused) out.key("structuredContent").raw(answer.body);
    out.key("isError").boolean(answer.refused.has_value());
  });
}

void call_tool(Exchange& exchange) {
  const Capability* capability = find_capability(json::text(exchange.params, "name"));
  if (capability == nullptr) {
    return exchange.responder.error(
        {RpcError::invalid_params, 200, "There is no such tool. tools/list names them."});
  }
  json::Value arguments = std::move(exchange.params.as_object()["arguments"]);
  if (arguments.is_null()) arguments.emplace_object();
  if (!arguments.is_object()) {
    return exchange.responder.error(
        {RpcError::invalid_params, 200, "params.arguments must be an object."});
  }
  if (exchange.opens_urls && !capability->reads())
    return call_with_elicitation(exchange, *capability, std::move(arguments));
  exchange.service.call(
      *capability, std::move(exchange.principal), std::move(exchange.trace), std::move(arguments),
      [responder = std::move(exchange.responder), capability](const Answer& answer) mutable {
        respond_as_tool(responder, answer, capability->reads());
      });
}

}  // namespace settled::api
