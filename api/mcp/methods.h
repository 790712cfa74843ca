#pragma once

#include "api/mcp/rpc.h"

namespace settled::api {

// One well-formed request that is within its budget. A method answers through `responder`, once.
struct Exchange {
  Service& service;
  Watches& watches;
  OpenPrompts& prompts;
  Principal principal;
  Trace trace;
  json::Value params;
  Responder responder;
  bool opens_urls = false;  // Whether the client can be asked to send its user to a page.
};

// tools.cpp
void list_tools(Exchange& exchange);
void call_tool(Exchange& exchange);
void respond_as_tool(Responder& responder, const Answer& answer, bool structured);

// elicitation.cpp. Sends the user to the approval page if the call is held. Nothing that the
// client answers decides anything: it only says whether to wait.
void call_with_elicitation(Exchange& exchange, const Capability& capability, json::Value arguments);

// resources.cpp
void list_resources(Exchange& exchange);
void list_resource_templates(Exchange& exchange);
void read_resource(Exchange& exchange);

// subscriptions.cpp
void listen_to_resources(Exchange& exchange);

// How long a client may keep what changes only with a new release.
inline constexpr std::uint64_t fixed_content_ttl_ms = 300'000;

}  // namespace settled::api
