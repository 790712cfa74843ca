#include "api/outbound/model_list.h"

#include <fmt/core.h>

#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

#include "api/outbound/http_client.h"
#include "ledger/json/parse.h"

namespace settled::api {
namespace {

constexpr std::size_t max_model_list_bytes = 8 << 20;
constexpr std::size_t max_models = 2000;
constexpr std::size_t max_model_id_bytes = 200;

OutboundRequest models_request(boost::urls::url url, const ModelListRequest& request) {
  std::string path(url.encoded_path());
  if (path.ends_with('/')) path.pop_back();
  // OpenAI's base URLs end with the API's version, and Anthropic's mostly do not.
  if (request.speaks_anthropic && !path.ends_with("/v1")) path += "/v1";
  url.set_encoded_path(path + "/models");

  std::vector<HttpHeader> headers{{"Accept", "application/json"}};
  if (request.speaks_anthropic) {
    url.params().set("limit", "1000");
    headers.push_back({"anthropic-version", "2023-06-01"});
  }
  if (!request.api_key.empty()) {
    headers.push_back(request.speaks_anthropic
                          ? HttpHeader{"x-api-key", request.api_key}
                          : HttpHeader{"Authorization", "Bearer " + request.api_key});
  }
  return {.method = "GET",
          .url = std::string(url.buffer()),
          .headers = std::move(headers),
          .timeout = request.timeout,
          .max_response_bytes = max_model_list_bytes,
          .permits = request.permits};
}

std::expected<std::vector<std::string>, ModelListFailure> model_ids(std::string_view body) {
  const auto malformed = [](std::string message) {
    return std::unexpected(ModelListFailure{"malformed", std::move(message)});
  };
  const auto answer = json::parse(body);
  if (!answer) return malformed("Its answer cannot be read: " + answer.error().message);
  const json::Value* data = json::member(*answer, "data");
  if (data == nullptr || !data->is_array()) return malformed("Its answer has no array `data`.");
  if (data->get_array().size() > max_models || json::flag(*answer, "has_more")) {
    return malformed("It lists more models than fit one page, or over 2,000.");
  }
  std::vector<std::string> ids;
  for (const json::Value& model : data->get_array()) {
    const std::string_view id = json::text(model, "id");
    if (id.empty() || id.size() > max_model_id_bytes) {
      return malformed(
          fmt::format("Entry {} of `data` has no `id` of 1 to 200 bytes.", ids.size()));
    }
    ids.emplace_back(id);
  }
  return ids;
}

}  // namespace

std::expected<std::vector<std::string>, ModelListFailure> fetch_model_list(
    const ModelListRequest& request) {
  const auto base = boost::urls::parse_uri(request.base_url);
  if (!base) return std::unexpected(ModelListFailure{"unreachable", "Its URL is not well-formed."});
  const auto response = HttpClient().send(models_request(*base, request));
  if (!response && response.error().too_large)
    return std::unexpected(ModelListFailure{"too-large", "Its answer is over 8 MiB."});
  if (!response) {
    return std::unexpected(
        ModelListFailure{response.error().barred ? "barred" : "unreachable",
                         fmt::format("The call failed: {}.", response.error().message)});
  }
  if (const int status = response->head.status; status != 200) {
    return std::unexpected(
        ModelListFailure{"status", fmt::format("It answered with the status {}.", status), status});
  }
  return model_ids(response->body);
}

std::string origin_of(std::string_view url) {
  const auto parsed = boost::urls::parse_uri(url);
  if (!parsed || parsed->has_userinfo() || parsed->encoded_host().empty()) return "";
  const boost::urls::scheme scheme = parsed->scheme_id();
  if (scheme != boost::urls::scheme::http && scheme != boost::urls::scheme::https) return "";
  boost::urls::url origin(parsed->encoded_origin());
  if (origin.port_number() == boost::urls::default_port(scheme)) origin.remove_port();
  return std::string(origin.normalize().buffer());
}

}  // namespace settled::api
