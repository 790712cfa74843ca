#include "api/http/router.h"

#include <boost/beast/core/string.hpp>

#include "api/http/console_files.h"
#include "api/http/openapi.h"
#include "api/http/responses.h"
#include "api/http/rest.h"
#include "api/http/server.h"
#include "api/http/watch_stream.h"

namespace settled::api {
namespace {

using rules::Category;

std::string_view bearer_key(const HttpRequest& request) {
  constexpr std::string_view scheme = "Bearer ";
  const std::string_view value = request[Header::authorization];
  if (!boost::beast::iequals(value.substr(0, scheme.size()), scheme)) return "";
  return value.substr(std::min(value.find_first_not_of(' ', scheme.size()), value.size()));
}

HttpResponse wrong_method(std::string_view allowed, const Trace& trace) {
  HttpResponse response = refusal_response(
      {Category::invalid_request, "METHOD_NOT_ALLOWED", "This path does not take this method.",
       "Use " + std::string(allowed) + "."},
      trace, 405);
  response.add_header("Allow", allowed);
  return response;
}

rules::Refusal nothing_at_path() {
  return {Category::not_found, "NOT_FOUND", "There is nothing at this path.",
          "GET /openapi.json lists the calls. MCP is at /mcp."};
}

}  // namespace

struct Router::Admitted {
  Principal principal;
  Trace trace;
  const Capability* capability = nullptr;  // Absent for MCP, for one setting and for a watch.
  bool is_watch = false;
  const AuthRoute* auth_route = nullptr;  // With one, there is no principal.
};

Router::Router(Service& service, AuthEndpoint& auth, SitePolicy sites, McpEndpoint::Eras eras)
    : service_(service),
      auth_(auth),
      sites_(std::move(sites)),
      watches_(service.engine(), stream_limit()),
      mcp_(service, watches_, eras) {}

std::optional<HttpResponse> Router::answer_without_key(std::string_view path,
                                                       const Trace& trace) const {
  if (path == "/openapi.json") return HttpResponse{.body = openapi_document()};
  if (path == "/readyz" && !service_.takes_writes()) {
    return refusal_response(
        {Category::unavailable, "READ_ONLY", "A write failed, so the server only reads.",
         "Mend the cause in the server's log, and restart it."},
        trace);
  }
  if (path == "/healthz" || path == "/readyz") return HttpResponse{.body = R"({"status":"ok"})"};
  return std::nullopt;
}

std::expected<Router::Admitted, HttpResponse> Router::admit(const HttpRequest& request) const {
  const std::string_view path =
      std::string_view(request.target).substr(0, request.target.find('?'));
  const bool is_mcp = path == "/mcp" || path == "/mcp/";
  const Channel rest_channel = request[Header::settled_via] == "cli" ? Channel::cli : Channel::rest;
  Trace trace = Trace::begin(is_mcp ? Channel::mcp : rest_channel, request[Header::traceparent]);
  const auto refused = [&](const rules::Refusal& refusal) {
    return std::unexpected(refusal_response(refusal, trace));
  };

  // A load balancer's probe names the server by any address, and learns nothing that is private.
  const bool gets = request.method == "GET" || request.method == "HEAD";
  if (auto answer = gets ? answer_without_key(path, trace) : std::nullopt)
    return std::unexpected(std::move(*answer));
  // A key decides who is calling, whatever cookie comes with it.
  const AuthRoute* auth_route = find_auth_route(path);
  if (auth_route != nullptr || (!request.find(Header::authorization) && request.method == "POST" &&
                                path.starts_with("/v1/") && auth_.has_cookie(request))) {
    return admit_to_console(request, path, auth_route, std::move(trace));
  }
  if (const auto allowed = sites_.check(request); !allowed) return refused(allowed.error());
  if (auto file = gets ? get_console_file(path, request) : std::nullopt)
    return std::unexpected(std::move(*file));

  const bool is_watch = path == watch_path;
  const bool takes_get = is_watch || path.starts_with(setting_path);
  const Capability* capability =
      !takes_get && path.starts_with("/v1/") ? find_capability(path.substr(4)) : nullptr;
  if (!is_mcp && !takes_get && capability == nullptr) return refused(nothing_at_path());
  if (takes_get ? !gets : request.method != "POST") {
    return std::unexpected(wrong_method(takes_get ? "GET" : "POST", trace));
  }

  auto principal = service_.admit(bearer_key(request), trace.via);
  if (!principal) return refused(principal.error());
  if (is_mcp && !principal->scopes.has(Scope::mcp_connect))
    return refused(insufficient_scope("mcp", Scope::mcp_connect));
  return Admitted{std::move(*principal), std::move(trace), capability, is_watch};
}

std::expected<Router::Admitted, HttpResponse> Router::admit_to_console(const HttpRequest& request,
                                                                       std::string_view path,
                                                                       const AuthRoute* route,
                                                                       Trace trace) const {
  trace.via = Channel::console;
  const auto refused = [&](const rules::Refusal& refusal) {
    return std::unexpected(refusal_response(refusal, trace));
  };
  if (const auto own = auth_.check_origin(request); !own) return refused(own.error());
  if (const auto allowed = sites_.check(request); !allowed) return refused(allowed.error());
  if (route != nullptr) {
    const std::string_view method = is_read_by_get(*route) ? "GET" : "POST";
    if (request.method != method) return std::unexpected(wrong_method(method, trace));
    return Admitted{.trace = std::move(trace), .auth_route = route};
  }
  const Capability* capability = find_capability(path.substr(4));
  if (capability == nullptr) return refused(nothing_at_path());
  auto principal = auth_.admit(request);
  if (!principal) return refused(principal.error());
  return Admitted{std::move(*principal), std::move(trace), capability};
}

std::optional<HttpResponse> Router::screen(const HttpRequest& request) const {
  auto admitted = admit(request);
  if (admitted) return std::nullopt;
  return std::move(admitted.error());
}

void Router::handle(const HttpRequest& request, Respond respond) const {
  auto admitted = admit(request);
  if (!admitted) return respond(std::move(admitted.error()));
  auto& [principal, trace, capability, is_watch, auth_route] = *admitted;
  if (auth_route != nullptr)
    return auth_.handle(*auth_route, request, std::move(trace), std::move(respond));

  if (trace.via == Channel::mcp) {
    McpReply reply = [respond = std::move(respond),
                      id = trace.request](McpResponse response) mutable {
      HttpResponse http =
          traced_response(response.status, std::move(response.body), id, response.retry_after_ms);
      if (!response.session_id.empty()) http.add_header("Mcp-Session-Id", response.session_id);
      http.stream = std::move(response.stream);
      respond(std::move(http));
    };
    return mcp_.handle(
        {request.body, request.find(Header::mcp_protocol_version), request.find(Header::mcp_method),
         request.find(Header::mcp_name), request[Header::mcp_session_id]},
        std::move(principal), std::move(trace), std::move(reply));
  }
  if (const auto counted = service_.count_request(principal); !counted) {
    return respond(refusal_response(counted.error(), trace));
  }
  if (is_watch) return respond(get_watch(watches_, request, std::move(principal), trace));
  if (capability == nullptr) return respond(get_setting(service_, request, principal, trace));
  post_capability(service_, *capability, request, std::move(principal), std::move(trace),
                  std::move(respond));
}

HttpResponse Router::reject(HttpFault fault) const { return fault_response(fault); }

}  // namespace settled::api
