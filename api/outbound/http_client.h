#pragma once

#include <chrono>
#include <cstddef>
#include <expected>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace settled::api {

struct HttpHeader {
  std::string name;
  std::string value;
};

struct OutboundRequest {
  std::string method = "POST";
  std::string url;
  std::vector<HttpHeader> headers;
  std::string body;
  std::chrono::milliseconds connect_timeout = std::chrono::seconds(10);
  std::chrono::milliseconds timeout = std::chrono::minutes(2);  // Of the whole exchange; 0 is none.
  std::size_t max_response_bytes = std::size_t{256} << 20U;     // Bounds send(), not stream().

  // If set, it is asked about each address (4 or 16 bytes) just before that is connected to. The
  // request then uses no proxy, and a connection of its own.
  std::function<bool(std::string_view raw_ip)> permits;
};

struct ResponseHead {
  int status = 0;
  std::string media_type;  // Content-Type in lower case, without parameters.
  std::string mcp_session_id;
};

struct OutboundResponse {
  ResponseHead head;
  std::string body;
};

struct OutboundError {
  std::string message;
  bool request_sent = false;  // If so, the server may have acted on it.
  bool barred = false;        // `permits` refused every address of the host.
  bool too_large = false;     // The response exceeds `max_response_bytes`.
};

// Speaks http and https only, follows no redirects, and keeps its connections between requests.
// Uses the environment's proxy, but never for a loopback host. One thread at a time may use it;
// any thread may cancel through the stop token, which closes the connection.
class HttpClient {
 public:
  // Takes each piece of a body as it arrives. Returning false abandons the response, as an error.
  using BodySink = std::function<bool(const ResponseHead& head, std::string_view piece)>;

  HttpClient();
  HttpClient(HttpClient&&) noexcept;
  HttpClient& operator=(HttpClient&&) noexcept;
  ~HttpClient();

  // A response of any status is a success.
  std::expected<OutboundResponse, OutboundError> send(const OutboundRequest& request,
                                                      const std::stop_token& stop = {});
  std::expected<ResponseHead, OutboundError> stream(const OutboundRequest& request,
                                                    const BodySink& sink,
                                                    const std::stop_token& stop = {});

 private:
  struct Pool;  // Keeps libcurl out of every file that includes this one.
  std::unique_ptr<Pool> pool_;
};

}  // namespace settled::api
