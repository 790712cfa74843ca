#pragma once

#include <chrono>
#include <expected>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Asks a model provider which models it serves.
namespace settled::api {

struct ModelListRequest {
  std::string base_url;
  bool speaks_anthropic = false;  // Else OpenAI's format.
  std::string api_key;            // Empty for none.
  std::chrono::milliseconds timeout{};
  std::function<bool(std::string_view raw_ip)> permits;
};

// Says nothing that the provider wrote, which could repeat the key.
struct ModelListFailure {
  std::string_view cause;  // barred, unreachable, too-large, status or malformed.
  std::string message;
  int status = 0;
};

// The models' ids, in the provider's order.
std::expected<std::vector<std::string>, ModelListFailure> fetch_model_list(
    const ModelListRequest& request);

// `https://host[:port]` in lower case; empty unless the URL is http or https.
std::string origin_of(std::string_view url);

}  // namespace settled::api
