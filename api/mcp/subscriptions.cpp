#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "api/mcp/methods.h"
#include "api/mcp/uris.h"

namespace settled::api {
namespace {

constexpr std::string_view subscription_id_key = "io.modelcontextprotocol/subscriptionId";

// A subscription keeps its URIs for as long as it lasts, and repeats its id in every message.
constexpr std::size_t most_subscribed_uris = 1000;
constexpr std::size_t most_subscribed_bytes = 100'000;
constexpr std::size_t longest_subscription_id = 200;

// By key. Each URI is spelt as the client spelt it, since the client compares them as text.
using SubscribedUris = std::multimap<std::string, std::string, std::less<>>;

// Tells of each change to a granted URI, between an acknowledgement and a result.
class Subscription final : public Stream {
 public:
  // With nothing granted there is no watch, and the result follows the acknowledgement at once.
  Subscription(json::Value id, const json::Array& granted,
               std::shared_ptr<const SubscribedUris> uris, std::unique_ptr<Watch> watch)
      : id_(std::move(id)), uris_(std::move(uris)), watch_(std::move(watch)) {
    json::Object filter;
    if (!granted.empty()) filter["resourceSubscriptions"] = granted;
    notify(acknowledgement_, "notifications/subscriptions/acknowledged", "notifications", filter);
  }

  Progress read(std::string& out) override {
    out += std::exchange(acknowledgement_, {});
    const auto tell = [&](const Watch::Sighting& sighting) {
      for (const AppliedChange* change : sighting.changes) {
        for (auto [each, end] = uris_->equal_range(change->key); each != end; ++each)
          notify(out, "notifications/resources/updated", "uri", json::Value(each->second));
      }
      return out.size() < piece_bytes;
    };
    if (watch_ && watch_->advance(tell))
      return watch_->is_behind() ? Progress::behind : Progress::caught_up;
    close(out);
    return Progress::ended;
  }

  void close(std::string& out) override {
    out += std::exchange(acknowledgement_, {});
    json::Writer message;
    message.begin_object().key("jsonrpc").string("2.0").key("id").value(id_);
    message.key("result").begin_object().key("resultType").string("complete");
    message.key("_meta").begin_object().key(subscription_id_key).value(id_);
    message.key("io.modelcontextprotocol/serverInfo").raw(server_info).end_object();
    write_event(out, message.end_object().end_object().take());
  }

 private:
  static void write_event(std::string& out, std::string_view message) {
    out.append("data: ").append(message).append("\n\n");
  }

  void notify(std::string& out, std::string_view method, std::string_view parameter,
              const json::Value& value) const {
    json::Writer message;
    message.begin_object().key("jsonrpc").string("2.0").key("method").string(method);
    message.key("params").begin_object().key(parameter).value(value);
    message.key("_meta").begin_object().key(subscription_id_key).value(id_).end_object();
    write_event(out, message.end_object().end_object().take());
  }

  json::Value id_;
  std::shared_ptr<const SubscribedUris> uris_;
  std::unique_ptr<Watch> watch_;
  std::string acknowledgement_;  // Until it is sent.
};

std::expected<void, RpcError> check_listen_request(const Exchange& exchange) {
  const auto invalid = [](std::string message) {
    return std::unexpected(RpcError{RpcError::invalid_params, 200, std::move(message)});
  };
  const json::Value* filter = json::member(exchange.params, "notifications");
  if (filter == nullptr || !filter->is_object())
    return invalid("params.notifications must be an object.");
  const json::Value* asked = json::member(*filter, "resourceSubscriptions");
  const json::Array& uris = json::items(*filter, "resourceSubscriptions");
  if ((asked != nullptr && !asked->is_array() && !asked->is_null()) ||
      !std::ranges::all_of(uris, &json::Value::is_string)) {
    return invalid("params.notifications.resourceSubscriptions must be an array of URIs.");
  }
  std::size_t bytes = 0;
  for (const json::Value& uri : uris) bytes += uri.get_string().size();
  if (uris.size() > most_subscribed_uris || bytes > most_subscribed_bytes) {
    return invalid(fmt::format("A subscription has at most {} URIs, of {} bytes together.",
                               most_subscribed_uris, most_subscribed_bytes));
  }
  const json::Value& id = exchange.responder.id();
  if (id.is_string() && id.get_string().size() > longest_subscription_id) {
    return invalid(
        fmt::format("A subscription's id has at most {} bytes.", longest_subscription_id));
  }
  return {};
}

rules::Decision<std::unique_ptr<Stream>> subscribe(const Exchange& exchange) {
  const auto uris = std::make_shared<SubscribedUris>();
  json::Array granted;
  for (const json::Value& asked :
       json::items(exchange.params.at("notifications"), "resourceSubscriptions")) {
    const std::string_view uri = asked.get_string();
    auto key = key_of_uri(uri);
    if (!key || holds_secret(uri) || std::ranges::find(granted, asked) != granted.end()) continue;
    auto allowed = exchange.watches.may_follow(exchange.principal, exchange.trace, *key);
    SETTLED_TRY(allowed);
    if (!*allowed) continue;
    uris->emplace(std::move(*key), uri);
    granted.push_back(asked);
  }
  Watches::Opened watch;
  if (!granted.empty()) {
    watch =
        exchange.watches.follow_keys(exchange.principal, exchange.trace,
                                     [uris](std::string_view key) { return uris->contains(key); });
  }
  SETTLED_TRY(watch);
  return std::make_unique<Subscription>(exchange.responder.id(), granted, uris, std::move(*watch));
}

}  // namespace

void listen_to_resources(Exchange& exchange) {
  if (const auto checked = check_listen_request(exchange); !checked)
    return exchange.responder.error(checked.error());
  auto stream = subscribe(exchange);
  if (stream) return exchange.responder.stream(std::move(*stream));
  log_refusal(exchange.trace, "subscriptions/listen", stream.error().code);
  exchange.responder.error({RpcError::internal, 503, stream.error().error, stream.error().data});
}

}  // namespace settled::api
