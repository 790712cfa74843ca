#pragma once

#include <filesystem>
#include <string_view>

#include "api/console/sessions.h"
#include "api/console/sign_in_desk.h"
#include "api/http/message.h"
#include "api/http/session_cookie.h"

namespace settled::api {

// One path under /auth/.
struct AuthRoute;
const AuthRoute* find_auth_route(std::string_view path);
bool is_read_by_get(const AuthRoute& route);  // The others take POST.

// Signing in and out over HTTP. Safe to use from any thread.
class AuthEndpoint {
 public:
  AuthEndpoint(Service& service, std::filesystem::path lockout_file)
      : service_(service),
        cookie_(service),
        sessions_(service),
        desk_(service, std::move(lockout_file)) {}

  bool has_cookie(const HttpRequest& request) const { return !cookie_.read(request).empty(); }

  // Refuses a page of any origin but the console's own, even one that may call with a key.
  rules::Decision<> check_origin(const HttpRequest& request) const;

  // Who holds the request's cookie, if it comes with that session's CSRF token.
  rules::Decision<Principal> admit(const HttpRequest& request);

  // Responds as HttpHandler::handle does. Requires check_origin() to have passed.
  void handle(const AuthRoute& route, const HttpRequest& request, Trace trace, Respond respond);

 private:
  void handle_signed_in(const AuthRoute& route, const HttpRequest& request,
                        const json::Value& arguments, Trace trace, Respond respond);
  SignInDesk::Done respond_with_session(const AuthRoute& route, Trace trace, Respond respond);

  Service& service_;
  SessionCookie cookie_;
  Sessions sessions_;
  SignInDesk desk_;
};

}  // namespace settled::api
