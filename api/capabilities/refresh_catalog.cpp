#include "api/capabilities/refresh_catalog.h"

#include <algorithm>
#include <cstdlib>

#include "api/outbound/model_list.h"
#include "ledger/rules/masks.h"
#include "ledger/rules/providers.h"

namespace settled::api {
namespace {

using namespace std::chrono_literals;

std::unexpected<rules::Refusal> refresh_failed(const ModelListFailure& failure) {
  rules::Refusal refusal{rules::Category::unavailable,
                         "CATALOG_REFRESH_FAILED",
                         "The provider's models could not be listed. " + failure.message,
                         "Check its baseUrl, and try again.",
                         {{"cause", failure.cause}}};
  if (failure.status != 0) refusal.data["status"] = failure.status;
  if (failure.status == 401 || failure.status == 403) {
    refusal.hint =
        "It needs a good key: an active default credential of the method env, whose "
        "variable the operator has released with `settled serve --provider-key`.";
  } else if (failure.cause == "barred") {
    refusal.hint = "The operator allows private networks with `settled serve --allow-outbound`.";
  }
  return std::unexpected(std::move(refusal));
}

// Whoever edits a provider chooses the URL, so only the operator can say where a key may go.
std::string key_for(std::string_view url, const json::Value& credential,
                    const rules::OperatorRules& operator_rules) {
  const auto release = operator_rules.provider_key_origins.find(json::text(credential, "envName"));
  if (release == operator_rules.provider_key_origins.end() || release->second != origin_of(url))
    return "";
  const char* key = std::getenv(release->first.c_str());
  return key != nullptr ? key : "";
}

rules::Decision<json::Value> list_models(ModelListRequest request,
                                         std::chrono::steady_clock::time_point deadline) {
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  if (left <= 0ms) return refresh_failed({"unreachable", "The batch's time for acts is used up."});
  request.timeout = std::min<std::chrono::milliseconds>(left, 10s);
  const auto ids = fetch_model_list(request);
  if (!ids) return refresh_failed(ids.error());
  const auto is_secret = [&](const std::string& id) {
    return rules::secret_in_text(id) || (!request.api_key.empty() && id.contains(request.api_key));
  };
  if (std::ranges::any_of(*ids, is_secret)) {
    return refresh_failed({"malformed", "A model's id looks like a secret."});
  }
  return json::Object{{"models", json::Array(ids->begin(), ids->end())}};
}

}  // namespace

PreparedAct prepare_catalog_refresh(const rules::State& state, const rules::PlannedChange& provider,
                                    const rules::OperatorRules& operator_rules) {
  const auto config_of = [&](const std::string& key) {
    return key.empty() ? json::Value() : rules::open_config(state, key, state.find(key)).clear;
  };
  const json::Value config = config_of(provider.key);
  const std::string_view source = json::text(config.at("catalog"), "source");
  if (source == "static" || source == "none") {
    return [](auto /*deadline*/) { return json::Object(); };
  }

  const json::Value credential = config_of(rules::default_credential(state, provider.request.id));
  std::string_view url = json::text(config, "baseUrl");
  if (json::text(config, "endpointMode") == "per-credential" &&
      !json::text(credential, "endpointUrl").empty()) {
    url = json::text(credential, "endpointUrl");
  }
  const ModelListRequest request{.base_url = std::string(url),
                                 .speaks_anthropic = source == "models-endpoint" &&
                                                     json::text(config, "apiFormat") == "anthropic",
                                 .api_key = key_for(url, credential, operator_rules),
                                 .permits = [&operator_rules](std::string_view ip) {
                                   return operator_rules.addresses.permits_ip(ip);
                                 }};
  if (url.empty()) {
    return [](auto /*deadline*/) {
      return refresh_failed({"unreachable", "Neither it nor its default credential has a URL."});
    };
  }
  return std::bind_front(list_models, request);
}

}  // namespace settled::api
