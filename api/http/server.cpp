#include "api/http/server.h"

#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <boost/asio/signal_set.hpp>
#include <charconv>
#include <deque>

#include "api/http/worker.h"

namespace settled::api {
namespace {

using boost::asio::ip::tcp;

// Raises the process's limit on descriptors as far as it may. Connections get half of them and
// streams a quarter, so that neither can leave the other, or the ledger, without any.
std::size_t usable_descriptors() {
  constexpr rlim_t enough = 40'000;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  getrlimit(RLIMIT_NOFILE, &files);
  return std::min(enough, files.rlim_cur);
}

}  // namespace

std::size_t stream_limit() { return usable_descriptors() / 4; }

Result<ListenAddress> ListenAddress::parse(std::string_view host_and_port) {
  const std::size_t colon = host_and_port.rfind(':');
  std::string_view host = host_and_port.substr(0, colon);
  const std::string_view digits =
      colon == std::string_view::npos ? "" : host_and_port.substr(colon + 1);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  boost::system::error_code error;
  const auto ip = boost::asio::ip::make_address(host == "localhost" ? "127.0.0.1" : host, error);
  ListenAddress address{
      .ip = ip.to_string(), .is_loopback = ip.is_loopback(), .is_any = ip.is_unspecified()};
  const auto [end, port_error] = std::from_chars(digits.begin(), digits.end(), address.port);
  if (error || port_error != std::errc() || end != digits.end()) {
    return fail("expected an IP address and a port, such as 127.0.0.1:7411 or [::1]:7411");
  }
  return address;
}

std::string ListenAddress::url() const {
  return fmt::format("http://{}:{}", ip.contains(':') ? "[" + ip + "]" : ip, port);
}

struct HttpServer::Listener {
  Listener(const HttpHandler& answering, std::chrono::seconds allowed)
      : handler(answering), patience(allowed) {}

  void accept() {
    Worker& worker = workers[accepted++ % workers.size()];
    acceptor.async_accept(worker.executor(),
                          [this, &worker](boost::system::error_code error, Socket socket) {
                            if (!acceptor.is_open()) return;
                            if (!error) {
                              worker.adopt(std::move(socket));
                              return accept();
                            }
                            spdlog::warn("cannot accept a connection: {}", error.message());
                            pause.expires_after(std::chrono::milliseconds(100));
                            pause.async_wait([this](boost::system::error_code) { accept(); });
                          });
  }

  const HttpHandler& handler;
  std::chrono::seconds patience;
  std::deque<Worker> workers;
  std::size_t accepted = 0;
  boost::asio::io_context context{1};
  tcp::acceptor acceptor{context};
  boost::asio::steady_timer pause{context};
  boost::asio::signal_set stop_signals{context, SIGTERM, SIGINT};
};

HttpServer::HttpServer(std::unique_ptr<Listener> listener) : listener_(std::move(listener)) {}
HttpServer::HttpServer(HttpServer&&) noexcept = default;
HttpServer::~HttpServer() = default;

Result<HttpServer> HttpServer::listen(const ListenAddress& address, const HttpHandler& handler,
                                      std::chrono::seconds patience) {
  auto listener = std::make_unique<Listener>(handler, patience);
  const tcp::endpoint endpoint(boost::asio::ip::make_address(address.ip), address.port);
  boost::system::error_code error;
  error = listener->acceptor.open(endpoint.protocol(), error);
  if (!error) error = listener->acceptor.set_option(tcp::acceptor::reuse_address(true), error);
  if (!error) error = listener->acceptor.bind(endpoint, error);
  if (!error) error = listener->acceptor.listen(tcp::acceptor::max_listen_connections, error);
  if (error) return fail("cannot listen on {}: {}", address.url(), error.message());
  return HttpServer(std::move(listener));
}

std::uint16_t HttpServer::port() const { return listener_->acceptor.local_endpoint().port(); }

void HttpServer::run() {
  Listener& listener = *listener_;
  const std::size_t threads = std::max(1U, std::thread::hardware_concurrency());
  const std::size_t connections_each = usable_descriptors() / 2 / threads;
  for (std::size_t i = 0; i < threads; ++i) {
    listener.workers.emplace_back(listener.handler, listener.patience, connections_each);
  }
  listener.stop_signals.async_wait([&](boost::system::error_code, int) {
    spdlog::info("stopping: finishing the requests that have begun");
    listener.acceptor.close();
  });
  listener.accept();
  listener.context.run();
  for (Worker& worker : listener.workers) worker.drain();
  for (Worker& worker : listener.workers) worker.join();
}

}  // namespace settled::api
