#include "api/http/session_cookie.h"

#include <fmt/core.h>

namespace settled::api {

SessionCookie::SessionCookie(const Service& service)
    : service_(service),
      deployment_(
          ledger::to_hex(ledger::bytes_of(service.engine().keys().bind("cookie")).substr(0, 4))) {}

std::string_view SessionCookie::read(const HttpRequest& request) const {
  const std::string_view cookies = request[Header::cookie];
  const std::string wanted = name() + '=';
  for (std::size_t at = 0; (at = cookies.find_first_not_of("; ", at)) != std::string_view::npos;) {
    const std::string_view pair = cookies.substr(at, cookies.find(';', at) - at);
    if (pair.starts_with(wanted)) return pair.substr(wanted.size());
    at += pair.size();
  }
  return "";
}

void SessionCookie::set(HttpResponse& response, std::string_view secret) const {
  response.add_header("Set-Cookie", fmt::format("{}={}; Path=/; HttpOnly; SameSite=Strict{}{}",
                                                name(), secret, is_secure() ? "; Secure" : "",
                                                secret.empty() ? "; Max-Age=0" : ""));
}

bool SessionCookie::is_secure() const {
  return service_.operator_rules().public_url.starts_with("https:");
}

// With this prefix, a browser lets no other host of the domain set the cookie.
std::string SessionCookie::name() const {
  return (is_secure() ? "__Host-settled-" : "settled-") + deployment_;
}

}  // namespace settled::api
