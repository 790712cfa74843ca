#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "api/http/message.h"
#include "ledger/error.h"

namespace settled::api {

struct ListenAddress {
  std::string ip;
  std::uint16_t port = 0;
  bool is_loopback = false;
  bool is_any = false;

  static Result<ListenAddress> parse(std::string_view host_and_port);
  std::string url() const;
};

// How many streams a handler may have open. They are not counted as connections.
std::size_t stream_limit();

// HTTP/1.1 with keep-alive, on one thread for each core.
class HttpServer {
 public:
  // `patience` is how long a client has to send a whole request, or to take a whole response.
  static Result<HttpServer> listen(const ListenAddress& address, const HttpHandler& handler,
                                   std::chrono::seconds patience);
  HttpServer(HttpServer&&) noexcept;
  ~HttpServer();

  std::uint16_t port() const;

  // Serves until SIGTERM or SIGINT, then ends streams, takes no new requests and finishes those
  // that have begun.
  void run();

 private:
  struct Listener;  // Keeps Asio out of every file that includes this one.
  explicit HttpServer(std::unique_ptr<Listener> listener);
  std::unique_ptr<Listener> listener_;
};

}  // namespace settled::api
