#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "api/cli/failure.h"
#include "api/outbound/http_client.h"
#include "ledger/json/value.h"

namespace settled::api {

// Where the server is, and who calls it.
struct RemoteAddress {
  std::string url;  // Without a trailing slash.
  std::string key;

  // From SETTLED_URL and SETTLED_KEY.
  static CommandResult<RemoteAddress> from_environment();

  // Authenticated requests. The body is JSON.
  OutboundRequest get(std::string_view target) const;
  OutboundRequest post(std::string_view path, std::string body) const;

  // For messages: the URL, unless it holds a secret such as a proxy's password.
  std::string_view name() const;

  // The cause, and what to do about it.
  std::string explain(const OutboundError& error) const;
  std::string explain_foreign_answer(int status) const;
};

// The capabilities of a running server.
class Remote {
 public:
  static CommandResult<Remote> from_environment();

  // The answer, an object. A refusal is a failure.
  CommandResult<json::Value> call(std::string_view capability, const json::Value& arguments);

 private:
  explicit Remote(RemoteAddress address) : address_(std::move(address)) {}

  RemoteAddress address_;
  HttpClient client_;
};

// A point as typed: digits are a sequence number, and all else is for the server to read as a time.
json::Value point_argument(std::string_view typed);

}  // namespace settled::api
