#include "api/mcp/endpoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "api/mcp/client_session.h"
#include "api/mcp/methods.h"
#include "api/mcp/revisions.h"
#include "ledger/rules/secrets.h"

namespace settled::api {
namespace {

constexpr std::size_t max_batch_messages = 20;

void write_offer(json::Writer& out, Era era) {
  // A legacy subscription would need a session.
  out.key("capabilities")
      .raw(era == Era::modern ? R"({"tools":{},"resources":{"subscribe":true}})"
                              : R"({"tools":{},"resources":{}})");
  out.key("instructions")
      .string(
          "settled holds this organisation's settings and their whole history. To change one: "
          "read it with get_settings, check the change with plan_settings, show your user the "
          "diff and effects, then call apply_settings with the hashes that you read and a "
          "reason. get_docs has each kind's schema. Never send a secret.");
}

void initialize(Exchange& exchange) {
  const auto* asked =
      std::ranges::find(legacy_revisions, json::text(exchange.params, "protocolVersion"));
  const std::string_view revision =
      asked != legacy_revisions.end() ? *asked : legacy_revisions.front();
  // The earlier revisions have no URL elicitation.
  if (revision == legacy_revisions.front() &&
      declares_url_elicitation(json::member(exchange.params, "capabilities"))) {
    exchange.responder.issue_session(
        issue_elicitation_session(exchange.service.engine().keys(), exchange.principal));
  }
  exchange.responder.result([&](json::Writer& out) {
    out.key("protocolVersion").string(revision);
    write_offer(out.key("serverInfo").raw(server_info), Era::legacy);
  });
}

void ping(Exchange& exchange) {
  exchange.responder.result([](json::Writer&) {});
}

void discover(Exchange& exchange) {
  exchange.responder.cacheable_result(fixed_content_ttl_ms, [](json::Writer& out) {
    write_offer(out.key("supportedVersions").begin_array().string(modern_revision).end_array(),
                Era::modern);
  });
}

struct Method {
  std::string_view name;
  std::optional<Era> only_in;
  void (*serve)(Exchange&);
};

constexpr std::array methods{
    Method{"tools/call", {}, call_tool},
    Method{"tools/list", {}, list_tools},
    Method{"resources/read", {}, read_resource},
    Method{"resources/list", {}, list_resources},
    Method{"resources/templates/list", {}, list_resource_templates},
    Method{"initialize", Era::legacy, initialize},
    Method{"ping", Era::legacy, ping},
    Method{"server/discover", Era::modern, discover},
    Method{"subscriptions/listen", Era::modern, listen_to_resources},
};

json::Value id_of_message(const json::Value& message) {
  const json::Value* id = json::member(message, "id");
  return id != nullptr && (id->is_string() || id->is_int64()) ? *id : json::Value();
}

enum class Form : std::uint8_t { request, needs_no_answer, malformed };

Form form_of(const json::Value& message) {
  const auto has = [&](std::string_view name) { return json::member(message, name) != nullptr; };
  if (json::text(message, "jsonrpc") != "2.0") return Form::malformed;
  if (!has("method"))
    return has("result") || has("error") ? Form::needs_no_answer : Form::malformed;
  const json::Value& params = params_of(message);
  if (json::text(message, "method").empty() || !(params.is_null() || params.is_object()))
    return Form::malformed;
  if (!has("id")) return Form::needs_no_answer;
  return id_of_message(message).is_null() ? Form::malformed : Form::request;
}

std::expected<const Method*, RpcError> route(const McpRequest& request, const json::Value& message,
                                             Era era) {
  if (era == Era::modern) {
    SETTLED_TRY(check_modern_request(request, message));
  }
  const auto* method = std::ranges::find(methods, json::text(message, "method"), &Method::name);
  if (method == methods.end() || method->only_in.value_or(era) != era) {
    return std::unexpected(RpcError{RpcError::method_not_found, era == Era::modern ? 404U : 200U,
                                    "There is no such method."});
  }
  if (method->name.ends_with("/list") && !json::text(params_of(message), "cursor").empty()) {
    return std::unexpected(
        RpcError{RpcError::invalid_params, 200, "This list has one page, and no cursor."});
  }
  return method;
}

// `unreadable` is what kept the message's arguments from being parsed, if anything did.
void serve_message(Service& service, Watches& watches, OpenPrompts& prompts,
                   const McpRequest& request, json::Value message, Era era, Principal principal,
                   Trace trace, McpReply reply, const json::ParseError* unreadable = nullptr) {
  const Form form = form_of(message);
  if (form == Form::needs_no_answer) {
    prompts.take_response(message, principal.caller.credential);
    return reply({.status = 202});
  }
  Responder responder(id_of_message(message), era, std::move(reply));
  const auto refuse_message = [&](const RpcError& error) {
    log_refusal(trace, "mcp", fmt::format("{} ({})", error.code, error.message));
    responder.error(error);
  };
  if (form == Form::malformed) {
    return refuse_message(
        {RpcError::invalid_request, 400,
         "Expected JSON-RPC 2.0: a method, a string or integer id, and an object as params."});
  }
  if (auto counted = service.count_request(principal); !counted) {
    return refuse_message(
        {RpcError::over_budget, 429, counted.error().error, std::move(counted.error().data)});
  }
  const auto method = route(request, message, era);
  if (!method) return refuse_message(method.error());

  constexpr std::size_t longest_client_name = 100;
  const json::Value& meta = meta_of(message);
  trace.follow(json::text(meta, "traceparent"));
  if (const json::Value* client = json::member(meta, "io.modelcontextprotocol/clientInfo")) {
    const std::string_view name = json::text(*client, "name");
    if (name.size() <= longest_client_name && !rules::secret_in_text(name)) trace.client = name;
  }
  if (unreadable != nullptr)
    return respond_as_tool(responder, refuse(unreadable_arguments(*unreadable), trace), false);

  const bool opens_urls =
      era == Era::modern
          ? declares_url_elicitation(client_capabilities_of(message))
          : is_elicitation_session(service.engine().keys(), principal, request.session_id);
  Exchange exchange{service,
                    watches,
                    prompts,
                    std::move(principal),
                    std::move(trace),
                    std::move(message.as_object()["params"]),
                    std::move(responder),
                    opens_urls};
  (*method)->serve(exchange);
}

// Gathers the answers of a batch, which arrive in any order and from any thread.
class BatchAnswers {
 public:
  BatchAnswers(std::size_t count, McpReply reply)
      : bodies_(count), missing_(count), reply_(std::move(reply)) {}

  void add(std::size_t index, std::string body) {
    bodies_[index] = std::move(body);
    if (--missing_ > 0) return;
    std::erase(bodies_, "");
    reply_(bodies_.empty() ? McpResponse{.status = 202}
                           : McpResponse{.body = fmt::format("[{}]", fmt::join(bodies_, ","))});
  }

 private:
  std::vector<std::string> bodies_;
  std::atomic<std::size_t> missing_;
  McpReply reply_;
};

}  // namespace

void McpEndpoint::handle(const McpRequest& request, Principal principal, Trace trace,
                         McpReply reply) const {
  const auto era = [&](const json::Value& message) {
    return eras_ == Eras::legacy_only ? Era::legacy : era_of(request, message);
  };
  auto parsed = json::parse(request.body);
  if (!parsed) {
    // A fault inside a tool's arguments is the model's to mend, so it must reach the model.
    constexpr std::string_view arguments = "/params/arguments";
    json::ParseError& error = parsed.error();
    const Era its_era = era(error.outline);
    if (json::text(error.outline, "method") != "tools/call" ||
        !error.pointer.starts_with(std::string(arguments) + '/')) {
      log_refusal(trace, "mcp", error.code);
      return Responder(id_of_message(error.outline), its_era, std::move(reply))
          .error({RpcError::parse_error, 400, error.message});
    }
    error.pointer.erase(0, arguments.size());
    return serve_message(service_, watches_, prompts_, request, std::move(error.outline), its_era,
                         std::move(principal), std::move(trace), std::move(reply), &error);
  }
  const Era its_era = era(*parsed);
  if (!parsed->is_array()) {
    return serve_message(service_, watches_, prompts_, request, std::move(*parsed), its_era,
                         std::move(principal), std::move(trace), std::move(reply));
  }

  json::Array& batch = parsed->get_array();
  if (batch.empty() || batch.size() > max_batch_messages ||
      std::ranges::any_of(
          batch, [&](const json::Value& message) { return era(message) == Era::modern; })) {
    return Responder(nullptr, its_era, std::move(reply))
        .error({RpcError::invalid_request, 400,
                fmt::format("A batch has 1 to {} messages, and revision {} has no batches.",
                            max_batch_messages, modern_revision)});
  }
  // An elicitation needs a stream, which one answer of a batch cannot be.
  McpRequest sessionless = request;
  sessionless.session_id = "";
  const auto answers = std::make_shared<BatchAnswers>(batch.size(), std::move(reply));
  for (std::size_t i = 0; i < batch.size(); ++i) {
    serve_message(
        service_, watches_, prompts_, sessionless, std::move(batch[i]), Era::legacy, principal,
        trace, [answers, i](McpResponse response) { answers->add(i, std::move(response.body)); });
  }
}

}  // namespace settled::api
