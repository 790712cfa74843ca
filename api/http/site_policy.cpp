#include "api/http/site_policy.h"

#include <algorithm>
#include <array>
#include <boost/beast/core/string.hpp>

namespace settled::api {
namespace {

std::string_view without_port(std::string_view authority) {
  const std::size_t last = authority.find_last_not_of("0123456789");
  return last != std::string_view::npos && authority[last] == ':' ? authority.substr(0, last)
                                                                  : authority;
}

}  // namespace

rules::Decision<> SitePolicy::check(const HttpRequest& request) const {
  using boost::beast::iequals;
  constexpr std::array<std::string_view, 3> loopback{"127.0.0.1", "localhost", "[::1]"};
  const std::string_view host = request[Header::host];
  const auto is_host = [&](std::string_view name) {
    return iequals(without_port(name), without_port(host));
  };
  if (std::ranges::none_of(loopback, is_host) && std::ranges::none_of(hosts, is_host)) {
    return std::unexpected(
        rules::Refusal{rules::Category::permission, "HOST_NOT_ALLOWED",
                       "The server does not answer to the name in this Host header.",
                       "Start it with --allow-host and that name."});
  }
  const auto origin = request.find(Header::origin);
  const auto is_origin = [&](std::string_view allowed) { return iequals(allowed, *origin); };
  if (!origin || std::ranges::any_of(origins, is_origin) ||
      is_origin("http://" + std::string(host)) || is_origin("https://" + std::string(host))) {
    return {};
  }
  return std::unexpected(rules::Refusal{rules::Category::permission, "ORIGIN_NOT_ALLOWED",
                                        "The server takes no requests from this Origin.",
                                        "Start it with --allow-origin and that origin."});
}

}  // namespace settled::api
