#include "api/http/responses.h"

#include <array>

#include "api/capabilities/service.h"

namespace settled::api {
namespace {

using rules::Category;

unsigned status_of(Category category) {
  constexpr auto statuses =
      std::to_array<unsigned>({400, 401, 403, 404, 409, 413, 422, 429, 503, 500});
  static_assert(statuses.size() == names<Category>.size());
  return statuses.at(std::to_underlying(category));
}

}  // namespace

HttpResponse traced_response(unsigned status, std::string body, std::uint64_t request,
                             std::int64_t retry_after_ms) {
  HttpResponse response{status, std::move(body)};
  response.headers.reserve(128);
  response.add_header("X-Request-Id", format_request_id(request));
  if (retry_after_ms > 0)
    response.add_header("Retry-After", std::to_string((retry_after_ms + 999) / 1000));
  return response;
}

HttpResponse response_of(Answer answer, std::uint64_t request) {
  if (!answer.refused) return traced_response(200, std::move(answer.body), request);
  const Answer::Refused& refused = *answer.refused;
  HttpResponse response = traced_response(status_of(refused.category), std::move(answer.body),
                                          request, refused.retry_after_ms);
  if (refused.category == Category::authentication) {
    response.add_header("WWW-Authenticate", refused.code == "INVALID_KEY"
                                                ? R"(Bearer realm="settled", error="invalid_token")"
                                                : R"(Bearer realm="settled")");
  }
  return response;
}

HttpResponse refusal_response(const rules::Refusal& refusal, const Trace& trace, unsigned status) {
  log_refusal(trace, "http", refusal.code);
  HttpResponse response = response_of(refuse(refusal, trace), trace.request);
  if (status != 0) response.status = status;
  return response;
}

HttpResponse fault_response(HttpFault fault) {
  const Trace trace = Trace::begin(Channel::rest, "");
  switch (fault) {
    case HttpFault::malformed:
      break;
    case HttpFault::headers_too_large:
      return refusal_response({Category::too_large,
                               "HEADERS_TOO_LARGE",
                               "A request's headers take at most 16 KiB.",
                               "Send fewer or shorter ones.",
                               {{"maxBytes", max_header_bytes}}},
                              trace, 431);
    case HttpFault::body_too_large:
      return refusal_response({Category::too_large,
                               "REQUEST_TOO_LARGE",
                               "A request's body takes at most 4 MiB.",
                               "Split the batch.",
                               {{"maxBytes", max_body_bytes}}},
                              trace);
    case HttpFault::auth_body_too_large:
      return refusal_response({Category::too_large,
                               "REQUEST_TOO_LARGE",
                               "A body under /auth/ takes at most 16 KiB.",
                               "Send only the arguments of the call.",
                               {{"maxBytes", max_auth_body_bytes}}},
                              trace);
    case HttpFault::too_slow:
      return refusal_response({Category::invalid_request,
                               "REQUEST_TIMEOUT",
                               "The request did not arrive whole in time.",
                               "Send it again. Nothing was changed.",
                               {{"retryAfterMs", 0}}},
                              trace, 408);
    case HttpFault::too_many_connections:
      return refusal_response({Category::unavailable,
                               "TOO_MANY_CONNECTIONS",
                               "The server has all the connections that it takes.",
                               "Try again, and reuse connections.",
                               {{"retryAfterMs", 1000}}},
                              trace);
  }
  return refusal_response(
      {Category::invalid_request, "MALFORMED_REQUEST",
       "This is not a well-formed HTTP/1.1 request.",
       "The server speaks plain HTTP/1.1: check that the URL starts with http://."},
      trace);
}

}  // namespace settled::api
