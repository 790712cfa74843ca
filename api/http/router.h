#pragma once

#include "api/capabilities/service.h"
#include "api/capabilities/watch.h"
#include "api/http/auth_endpoint.h"
#include "api/http/message.h"
#include "api/http/site_policy.h"
#include "api/mcp/endpoint.h"

namespace settled::api {

// Checks Host, Origin, key or session, and body, in that order, and hands the request to REST, MCP
// or the console's sign-in.
class Router final : public HttpHandler {
 public:
  Router(Service& service, AuthEndpoint& auth, SitePolicy sites, McpEndpoint::Eras eras);

  std::optional<HttpResponse> screen(const HttpRequest& request) const override;
  void handle(const HttpRequest& request, Respond respond) const override;
  HttpResponse reject(HttpFault fault) const override;
  CommitSignal& commits() const override { return service_.engine().commits(); }

 private:
  struct Admitted;
  std::expected<Admitted, HttpResponse> admit(const HttpRequest& request) const;
  std::expected<Admitted, HttpResponse> admit_to_console(const HttpRequest& request,
                                                         std::string_view path,
                                                         const AuthRoute* route, Trace trace) const;
  std::optional<HttpResponse> answer_without_key(std::string_view path, const Trace& trace) const;

  Service& service_;
  AuthEndpoint& auth_;
  SitePolicy sites_;
  mutable Watches watches_;
  McpEndpoint mcp_;
};

}  // namespace settled::api
