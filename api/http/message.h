#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "api/capabilities/stream.h"
#include "api/engine/commit_signal.h"
#include "ledger/names.h"

namespace settled::api {

// The request headers that anything here reads. Others are passed over.
enum class Header : std::uint8_t {
  host,
  origin,
  authorization,
  expect,
  if_none_match,
  idempotency_key,
  traceparent,
  settled_via,
  mcp_protocol_version,
  mcp_method,
  mcp_name,
  mcp_session_id,
  last_event_id,
  cookie,
  settled_csrf,
};

}  // namespace settled::api

template <>
inline constexpr auto settled::names<settled::api::Header> =
    words("host", "origin", "authorization", "expect", "if-none-match", "idempotency-key",
          "traceparent", "settled-via", "mcp-protocol-version", "mcp-method", "mcp-name",
          "mcp-session-id", "last-event-id", "cookie", "settled-csrf");

namespace settled::api {

inline constexpr std::uint32_t max_header_bytes = 16 << 10;
inline constexpr std::uint64_t max_body_bytes = 4 << 20;

// Anyone may send a body here, so it must be small.
inline constexpr std::string_view auth_path = "/auth/";
inline constexpr std::uint64_t max_auth_body_bytes = 16 << 10;

struct HttpRequest {
  std::string method;
  std::string target;
  bool takes_chunks = true;  // HTTP/1.0, which some proxies speak, does not.
  std::string body;
  std::array<std::string, names<Header>.size()> values;  // A repeated header's, joined by ", ".
  std::bitset<names<Header>.size()> present;

  std::optional<std::string_view> find(Header header) const {
    if (!present.test(std::to_underlying(header))) return std::nullopt;
    return values.at(std::to_underlying(header));
  }
  std::string_view operator[](Header header) const { return find(header).value_or(""); }
};

struct HttpResponse {
  unsigned status = 200;
  std::string body;
  std::string headers;             // Whole lines. No text of a caller's may go into them.
  std::unique_ptr<Stream> stream;  // In place of a body. The connection ends with it.
  std::string_view content_type = "application/json";

  void add_header(std::string_view name, std::string_view value) {
    headers.append(name).append(": ").append(value).append("\r\n");
  }
};

using Respond = std::move_only_function<void(HttpResponse)>;

// Why a request never got as far as being handled.
enum class HttpFault : std::uint8_t {
  malformed,
  headers_too_large,
  body_too_large,
  auth_body_too_large,
  too_slow,
  too_many_connections
};

// Called from several threads at once.
class HttpHandler {
 public:
  virtual ~HttpHandler() = default;

  // Sees the headers of a request whose body is still to come, and may spare the server reading it.
  virtual std::optional<HttpResponse> screen(const HttpRequest& request) const = 0;

  // Responds exactly once, perhaps later and from another thread. `request` lasts for this call.
  virtual void handle(const HttpRequest& request, Respond respond) const = 0;

  virtual HttpResponse reject(HttpFault fault) const = 0;

  // Raised whenever a stream may have more to say.
  virtual CommitSignal& commits() const = 0;
};

}  // namespace settled::api
