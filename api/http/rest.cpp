#include "api/http/rest.h"

#include <algorithm>
#include <boost/url/parse.hpp>

#include "api/http/responses.h"

namespace settled::api {
namespace {

struct SettingAddress {
  std::string key;
  std::string at;
};

rules::Decision<SettingAddress> parse_setting_address(std::string_view target) {
  const auto url = boost::urls::parse_origin_form(target);
  if (!url)
    return invalid_argument("/key", "invalid_format", "Percent-encode the key and the query.");
  SettingAddress address{.key = url->path().substr(setting_path.size())};
  for (const auto& parameter : url->encoded_params()) {
    // A misspelt `at` would otherwise be answered with today's value.
    if (parameter.key != "at")
      return invalid_argument("/query", "unrecognized_key", "The only parameter is `at`.");
    address.at = parameter.value.decode();
  }
  return address;
}

rules::Decision<json::Value> parse_arguments(const Capability& capability,
                                             const HttpRequest& request) {
  auto arguments = json::parse(request.body.empty() ? "{}" : std::string_view(request.body));
  if (!arguments) return std::unexpected(unreadable_arguments(arguments.error()));

  constexpr std::string_view name = "idempotencyKey";
  const std::string_view header = request[Header::idempotency_key];
  if (header.empty() || !arguments->is_object() ||
      json::member(capability.contract().at("input").at("properties"), name) == nullptr) {
    return std::move(*arguments);
  }
  const std::string_view in_body = json::text(*arguments, name);
  if ((!in_body.empty() && in_body != header) ||
      std::ranges::any_of(header, [](char c) { return c < ' ' || c > '~'; })) {
    return invalid_argument(
        "/idempotencyKey", "invalid_value",
        "The Idempotency-Key header must be ASCII, and agree with the argument if both are given.");
  }
  arguments->get_object()[name] = header;
  return std::move(*arguments);
}

}  // namespace

HttpResponse get_setting(const Service& service, const HttpRequest& request,
                         const Principal& principal, const Trace& trace) {
  const auto address = parse_setting_address(request.target);
  if (!address) return refusal_response(address.error(), trace);
  auto setting = service.read_one(principal, trace, address->key, address->at);
  if (!setting) return refusal_response(setting.error(), trace);

  const std::string etag = '"' + setting->hash + '"';
  const std::string_view known = request[Header::if_none_match];
  const bool unchanged = known == "*" || known.contains(setting->hash);
  HttpResponse response = traced_response(unchanged ? 304 : 200,
                                          unchanged ? "" : std::move(setting->body), trace.request);
  response.add_header("ETag", etag);
  response.add_header("Cache-Control", "private, no-cache");
  return response;
}

void post_capability(Service& service, const Capability& capability, const HttpRequest& request,
                     Principal principal, Trace trace, Respond respond) {
  auto arguments = parse_arguments(capability, request);
  if (!arguments) return respond(refusal_response(arguments.error(), trace));
  Reply reply = [respond = std::move(respond), id = trace.request](Answer answer) mutable {
    respond(response_of(std::move(answer), id));
  };
  service.call(capability, std::move(principal), std::move(trace), std::move(*arguments),
               std::move(reply));
}

}  // namespace settled::api
