#include "api/http/openapi.h"

#include "api/capabilities/capability.h"

namespace settled::api {
namespace {

// All that does not come from the table.
constexpr std::string_view openapi_frame = R"({
  "openapi": "3.1.0",
  "info": {"title": "settled", "version": ")" SETTLED_VERSION R"("},
  "security": [{"key": []}],
  "paths": {
    "/v1/settings/{key}": {"get": {
      "operationId": "get_setting",
      "summary": "Read one resource",
      "parameters": [
        {"name": "key", "in": "path", "required": true, "schema": {"type": "string"},
         "description": "`<kind>/<id>`. Its slashes may be escaped or not."},
        {"name": "at", "in": "query", "schema": {"type": "string"},
         "description": "A sequence number, an RFC 3339 time or a date."},
        {"name": "If-None-Match", "in": "header", "schema": {"type": "string"}}
      ],
      "responses": {
        "200": {"description": "The resource.",
                "headers": {"ETag": {"description": "Its hash.", "schema": {"type": "string"}}}},
        "304": {"description": "It still has the hash given."},
        "default": {"$ref": "#/components/responses/Refusal"}
      }
    }},
    "/v1/watch": {"get": {
      "operationId": "watch",
      "summary": "Follow applied batches",
      "security": [{"key": ["settings:read"]}],
      "parameters": [
        {"name": "kinds", "in": "query", "explode": false, "description": "Default: all.",
         "schema": {"type": "array", "items": {"type": "string"}, "maxItems": 100}},
        {"name": "after", "in": "query", "schema": {"type": "string"},
         "description": "An event's id, or the `cursor` of get_settings. Default: now."},
        {"name": "Last-Event-ID", "in": "header", "schema": {"type": "string"},
         "description": "Takes the place of `after`."}
      ],
      "responses": {
        "200": {
          "description": "Server-sent events. Each has a cursor as its id and an AppliedBatch as its data, or an id alone. An event named `error` holds a refusal, and is the last.",
          "content": {"text/event-stream": {"schema": {"type": "string"}}}},
        "default": {"$ref": "#/components/responses/Refusal"}
      }
    }}
  },
  "components": {
    "schemas": {"AppliedBatch": {
      "type": "object",
      "required": ["seq", "time", "changes"],
      "properties": {
        "seq": {"type": "integer"},
        "time": {"type": "string", "format": "date-time"},
        "changes": {"type": "array", "minItems": 1, "items": {
          "type": "object",
          "required": ["key", "action", "hash", "config"],
          "properties": {
            "key": {"type": "string"}, "action": {"type": "string"},
            "hash": {"type": ["string", "null"], "description": "Null after a delete."},
            "config": {"description": "Whole, with secrets masked. Null after a delete."}
          }
        }}
      }
    }},
    "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
    "responses": {"Refusal": {
      "description": "A refusal. A stopped batch adds applied, failed, skipped and seq.",
      "content": {"application/json": {"schema": {
        "type": "object",
        "required": ["error", "code", "hint", "category", "retryable", "requestId"],
        "properties": {
          "error": {"type": "string"}, "code": {"type": "string"}, "hint": {"type": "string"},
          "data": {"type": "object"}, "category": {"type": "string"}, "retryable": {"type": "boolean"},
          "requestId": {"type": "string"}, "traceId": {"type": "string"}
        }
      }}}
    }}
  }
})";

json::Object json_content(const json::Value& schema) {
  return {{"application/json", json::Object{{"schema", schema}}}};
}

json::Object operation_of(const Capability& capability) {
  const json::Value& contract = capability.contract();
  return {{"operationId", capability.name},
          {"summary", contract.at("title")},
          {"description", contract.at("description")},
          {"security", json::Array{json::Object{{"key", Scopes{capability.scope}.to_json()}}}},
          {"requestBody", json::Object{{"content", json_content(contract.at("input"))}}},
          {"responses",
           json::Object{{"200", json::Object{{"description", "The answer."},
                                             {"content", json_content(contract.at("output"))}}},
                        {"default", json::Object{{"$ref", "#/components/responses/Refusal"}}}}}};
}

}  // namespace

const std::string& openapi_document() {
  static const std::string document = [] {
    json::Value root = json::parse_trusted(openapi_frame);
    json::Object& paths = root.at("paths").as_object();
    paths.at("/v1/settings/{key}").at_pointer("/get/responses/200").as_object()["content"] =
        json_content(find_capability("get_settings")
                         ->contract()
                         .at_pointer("/output/properties/resources/items"));
    for (const Capability& capability : capabilities()) {
      paths["/v1/" + std::string(capability.name)] =
          json::Object{{"post", operation_of(capability)}};
    }
    return json::compact(root);
  }();
  return document;
}

}  // namespace settled::api
