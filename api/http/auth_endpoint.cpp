#include "api/http/auth_endpoint.h"

#include <algorithm>
#include <boost/beast/core/string.hpp>
#include <vector>

#include "api/http/responses.h"
#include "ledger/check.h"

namespace settled::api {

struct AuthRoute {
  enum class Step : std::uint8_t { session, sign_in, invitation, accept, password, sign_out };

  // Every argument is a string.
  AuthRoute(Step its_step, std::string_view its_name, const json::Array& required,
            const json::Array& optional = {})
      : step(its_step), name(its_name), input(schema_of(required, optional)) {}

  static json::Schema schema_of(const json::Array& required, const json::Array& optional) {
    json::Object properties;
    for (const json::Array* arguments : {&required, &optional}) {
      for (const json::Value& argument : *arguments)
        properties[argument.as_string()] = json::Object{{"type", "string"}, {"maxLength", 1024}};
    }
    auto schema = json::Schema::compile(json::Object{{"type", "object"},
                                                     {"additionalProperties", false},
                                                     {"required", required},
                                                     {"properties", properties}},
                                        json::Lengths::utf16);
    SETTLED_CHECK(schema.has_value());
    return std::move(*schema);
  }

  Step step;
  std::string_view name;
  json::Schema input;
};

namespace {

using AuthStep = AuthRoute::Step;

rules::Decision<json::Value> auth_arguments(const AuthRoute& route, const HttpRequest& request) {
  auto arguments = json::parse(request.body.empty() ? "{}" : std::string_view(request.body));
  if (!arguments) return std::unexpected(unreadable_arguments(arguments.error()));
  json::Validation validation = route.input.validate(*arguments, 10);
  if (!validation.issues.empty())
    return std::unexpected(invalid_arguments(std::move(validation.issues)));
  return std::move(*arguments);
}

HttpResponse auth_response(rules::Decision<std::string> body, const Trace& trace) {
  return body ? traced_response(200, std::move(*body), trace.request)
              : refusal_response(body.error(), trace);
}

}  // namespace

const AuthRoute* find_auth_route(std::string_view path) {
  if (!path.starts_with(auth_path)) return nullptr;
  static const std::vector<AuthRoute> routes{
      {AuthStep::session, "session", {}},
      {AuthStep::sign_in, "sign-in", {"email", "password"}, {"tenant"}},
      {AuthStep::invitation, "invitation", {"token"}},
      {AuthStep::accept, "accept", {"token", "password"}},
      {AuthStep::password, "password", {"current", "password"}},
      {AuthStep::sign_out, "sign-out", {}}};
  const auto found = std::ranges::find(routes, path.substr(auth_path.size()), &AuthRoute::name);
  return found == routes.end() ? nullptr : &*found;
}

bool is_read_by_get(const AuthRoute& route) { return route.step == AuthStep::session; }

// A browser names the origin of every POST, so a request without one is from no page.
rules::Decision<> AuthEndpoint::check_origin(const HttpRequest& request) const {
  const auto origin = request.find(Header::origin);
  const auto is = [&](std::string_view own) { return boost::beast::iequals(own, *origin); };
  const std::string host(request[Header::host]);
  if (!origin || is(service_.operator_rules().public_url) || is("https://" + host) ||
      is("http://" + host)) {
    return {};
  }
  return std::unexpected(rules::Refusal{
      rules::Category::permission, "CSRF_REFUSED", "Only the console's own pages may send this.",
      "Open the console at the server's public URL, which `serve --public-url` sets."});
}

rules::Decision<Principal> AuthEndpoint::admit(const HttpRequest& request) {
  return sessions_.admit(cookie_.read(request), request[Header::settled_csrf]);
}

void AuthEndpoint::handle(const AuthRoute& route, const HttpRequest& request, Trace trace,
                          Respond respond) {
  const auto arguments = auth_arguments(route, request);
  if (!arguments) return respond(refusal_response(arguments.error(), trace));
  const auto text = [&](std::string_view name) {
    return std::string(json::text(*arguments, name));
  };
  switch (route.step) {
    case AuthStep::session: {
      HttpResponse response = auth_response(sessions_.describe(cookie_.read(request)), trace);
      response.add_header("Cache-Control", "no-store");
      return respond(std::move(response));
    }
    case AuthStep::invitation:
      return respond(auth_response(desk_.describe_invitation(text("token")), trace));
    case AuthStep::sign_in:
      return desk_.sign_in({text("tenant"), text("email"), text("password")}, trace,
                           respond_with_session(route, trace, std::move(respond)));
    case AuthStep::accept:
      return desk_.accept(text("token"), text("password"), trace,
                          respond_with_session(route, trace, std::move(respond)));
    case AuthStep::password:
    case AuthStep::sign_out:
      return handle_signed_in(route, request, *arguments, std::move(trace), std::move(respond));
  }
}

void AuthEndpoint::handle_signed_in(const AuthRoute& route, const HttpRequest& request,
                                    const json::Value& arguments, Trace trace, Respond respond) {
  auto principal = admit(request);
  if (!principal) return respond(refusal_response(principal.error(), trace));
  if (route.step == AuthStep::password) {
    return desk_.change_password(std::move(*principal),
                                 std::string(json::text(arguments, "current")),
                                 std::string(json::text(arguments, "password")), trace,
                                 respond_with_session(route, trace, std::move(respond)));
  }
  Reply reply = [this, id = trace.request, send = std::move(respond)](Answer answer) mutable {
    HttpResponse response = response_of(std::move(answer), id);
    cookie_.clear(response);
    send(std::move(response));
  };
  sessions_.sign_out(*principal, std::move(trace), std::move(reply));
}

SignInDesk::Done AuthEndpoint::respond_with_session(const AuthRoute& route, Trace trace,
                                                    Respond respond) {
  return [this, name = route.name, traced = std::move(trace),
          send = std::move(respond)](const SignInDesk::Entry& entry) mutable {
    log_refusal(traced, name, entry ? "ok" : entry.error().code);
    if (!entry) return send(response_of(refuse(entry.error(), traced), traced.request));
    HttpResponse response = auth_response(sessions_.describe(*entry), traced);
    cookie_.set(response, *entry);
    send(std::move(response));
  };
}

}  // namespace settled::api
