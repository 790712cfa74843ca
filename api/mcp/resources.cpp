#include <fmt/core.h>

#include "api/capabilities/docs.h"
#include "api/mcp/methods.h"
#include "api/mcp/uris.h"

namespace settled::api {
namespace {

constexpr std::string_view docs_uri = "settled://docs/";
constexpr std::string_view tale_docs_uri = "tale://docs/settings";

void respond_with_text(Exchange& exchange, std::string_view mime_type, std::string_view text) {
  exchange.responder.cacheable_result(0, [&](json::Writer& out) {
    out.key("contents")
        .begin_array()
        .begin_object()
        .key("uri")
        .string(json::text(exchange.params, "uri"));
    out.key("mimeType").string(mime_type).key("text").string(text).end_object().end_array();
  });
}

void refuse_resource(Exchange& exchange, std::string message, bool our_fault = false) {
  const int unknown = exchange.responder.era() == Era::modern ? RpcError::invalid_params
                                                              : RpcError::legacy_resource_not_found;
  RpcError error{our_fault ? RpcError::internal : unknown, 200, std::move(message)};
  const std::string_view uri = json::text(exchange.params, "uri");
  if (!holds_secret(uri)) error.data["uri"] = uri;
  exchange.responder.error(error);
}

void read_docs(Exchange& exchange, std::string_view topic) {
  exchange.service.call(*find_capability("get_docs"), exchange.principal, exchange.trace,
                        json::Object{{"topic", topic}}, [&](const Answer& answer) {
                          const json::Value body = json::parse_trusted(answer.body);
                          if (!answer.refused)
                            return respond_with_text(exchange, "text/markdown",
                                                     json::text(body, "docs"));
                          refuse_resource(exchange, std::string(json::text(body, "error")),
                                          answer.refused->category == rules::Category::unavailable);
                        });
}

void read_setting(Exchange& exchange, std::string_view uri) {
  const auto key = key_of_uri(uri);
  if (!key) return refuse_resource(exchange, "The URI has a malformed percent escape.");
  const auto setting = exchange.service.read_one(exchange.principal, exchange.trace, *key, "");
  if (setting) return respond_with_text(exchange, "application/json", setting->body);
  refuse_resource(exchange, setting.error().error,
                  setting.error().category == rules::Category::unavailable);
}

}  // namespace

void list_resources(Exchange& exchange) {
  exchange.responder.cacheable_result(fixed_content_ttl_ms, [](json::Writer& out) {
    out.key("resources").begin_array();
    for (const auto& [name, summary] : docs_topics) {
      out.begin_object()
          .key("uri")
          .string(std::string(docs_uri).append(name))
          .key("name")
          .string(name);
      out.key("description").string(summary).key("mimeType").string("text/markdown").end_object();
    }
    out.end_array();
  });
}

void list_resource_templates(Exchange& exchange) {
  exchange.responder.cacheable_result(fixed_content_ttl_ms, [](json::Writer& out) {
    out.key("resourceTemplates").begin_array().begin_object();
    out.key("uriTemplate")
        .string(fmt::format("{}{{+key}}", settings_uri))
        .key("name")
        .string("setting");
    out.key("description").string("One resource, by its key, with its hash and config");
    out.key("mimeType").string("application/json").end_object().end_array();
  });
}

void read_resource(Exchange& exchange) {
  const std::string_view uri = json::text(exchange.params, "uri");
  if (uri.empty())
    return exchange.responder.error({RpcError::invalid_params, 200, "params.uri must be a URI."});
  if (uri == tale_docs_uri) return read_docs(exchange, "settings");
  if (uri.starts_with(settings_uri)) return read_setting(exchange, uri);
  for (const DocsTopic& topic : docs_topics) {
    if (uri.starts_with(docs_uri) && uri.substr(docs_uri.size()) == topic.name)
      return read_docs(exchange, topic.name);
  }
  refuse_resource(exchange, "There is no such resource.");
}

}  // namespace settled::api
