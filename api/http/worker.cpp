#include "api/http/worker.h"

#include <fmt/chrono.h>
#include <fmt/compile.h>

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/error.hpp>
#include <boost/beast/http/status.hpp>
#include <tuple>

#include "api/http/request_parser.h"

namespace settled::api {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using namespace std::chrono_literals;

// Reads a request, waits for its response and writes it, one at a time, on its worker's thread.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Worker& worker, Socket socket) : worker_(worker), socket_(std::move(socket)) {}

  void start(bool admitted) {
    error_code ignored;
    std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
    std::ignore = socket_.non_blocking(true, ignored);
    parser_.emplace(request_);
    enter(Phase::idle, worker_.patience_);
    admitted ? read() : refuse(worker_.handler_.reject(HttpFault::too_many_connections));
  }

  void check_deadline() {
    const bool overdue = phase_ != Phase::handling && worker_.now_ > deadline_;
    if (overdue && phase_ == Phase::reading) {
      error_code ignored;
      std::ignore = socket_.cancel(ignored);
      refuse(worker_.handler_.reject(HttpFault::too_slow));
    } else if (overdue || (phase_ == Phase::idle && worker_.draining_)) {
      close();
    }
  }

 private:
  enum class Phase : std::uint8_t { idle, reading, handling, writing, lingering, closed };

  // Longer than a proxy's, so that the proxy hangs up.
  static constexpr auto keep_alive_time = 120s;
  static constexpr std::size_t kept_buffer_bytes = 64 << 10;

  void enter(Phase phase, std::chrono::seconds time_allowed) {
    phase_ = phase;
    deadline_ = worker_.now_ + time_allowed;
  }

  void read() {
    const std::size_t wanted = parser_->is_header_done() ? kept_buffer_bytes : 4096;
    socket_.async_read_some(input_.prepare(wanted),
                            [self = shared_from_this()](error_code error, std::size_t size) {
                              self->received(error, size);
                            });
  }

  void received(error_code error, std::size_t size) {
    if (phase_ != Phase::idle && phase_ != Phase::reading) return;
    if (error == asio::error::eof && phase_ == Phase::reading) {
      return refuse(worker_.handler_.reject(HttpFault::malformed));
    }
    if (error) return close();
    input_.commit(size);
    parse();
  }

  void parse() {
    if (phase_ == Phase::idle) enter(Phase::reading, worker_.patience_);
    const bool had_headers = parser_->is_header_done();
    error_code error;
    while (!error && input_.size() > 0 && !parser_->is_done())
      input_.consume(parser_->put(input_.data(), error));

    // Beast sets no limit on a chunk's size line or on trailers, which wait here until complete.
    const bool hoarding = error == http::error::need_more && input_.size() > max_header_bytes;
    if (error == http::error::header_limit || hoarding)
      return refuse(worker_.handler_.reject(HttpFault::headers_too_large));
    if (error == http::error::body_limit) {
      return refuse(worker_.handler_.reject(request_.target.starts_with(auth_path)
                                                ? HttpFault::auth_body_too_large
                                                : HttpFault::body_too_large));
    }
    if (error && error != http::error::need_more)
      return refuse(worker_.handler_.reject(HttpFault::malformed));
    if (parser_->is_done()) return handle();

    if (!had_headers && parser_->is_header_done()) {
      if (auto refusal = worker_.handler_.screen(request_)) return refuse(*refusal);
      if (boost::beast::iequals(request_[Header::expect], "100-continue")) {
        socket_.write_some(asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")), error);
      }
    }
    read();
  }

  void handle() {
    phase_ = Phase::handling;
    if (++worker_.handling_ > 1) worker_.crowded_ = true;
    worker_.streams_.note_request();
    keep_open_ = parser_->keep_alive();
    worker_.handler_.handle(request_, [self = shared_from_this()](HttpResponse response) mutable {
      const auto executor = self->worker_.executor();
      if (executor.running_in_this_thread()) return self->respond(response);
      asio::post(executor, [self = std::move(self), response = std::move(response)]() mutable {
        self->respond(response);
      });
    });
  }

  void respond(HttpResponse& response) {
    --worker_.handling_;
    response.stream ? hand_over(response) : write(response);
  }

  // A stream has the socket to itself, and does not count as a connection.
  void hand_over(HttpResponse& response) {
    keep_open_ = false;
    begin_head(response);
    output_.append("Content-Type: text/event-stream\r\nCache-Control: no-store\r\n");
    output_.append("X-Accel-Buffering: no\r\n");
    output_.append(request_.takes_chunks ? "Transfer-Encoding: chunked\r\n\r\n" : "\r\n");
    if (request_.method == "HEAD") return send_output();
    worker_.streams_.adopt(std::move(socket_), output_, std::move(response.stream),
                           request_.takes_chunks);
    close();
  }

  void refuse(const HttpResponse& response) {
    keep_open_ = false;
    write(response);
  }

  void begin_head(const HttpResponse& response) {
    output_.clear();
    fmt::format_to(std::back_inserter(output_), FMT_COMPILE("HTTP/1.1 {} "), response.status);
    output_.append(http::obsolete_reason(static_cast<http::status>(response.status)))
        .append("\r\n");
    output_.append(worker_.common_headers_).append(response.headers);
    output_.append(keep_open_ ? "Connection: keep-alive\r\n" : "Connection: close\r\n");
  }

  void write(const HttpResponse& response) {
    keep_open_ = keep_open_ && !worker_.draining_;
    begin_head(response);
    // The answer to a call may hold a new key or a revealed secret.
    if (request_.method == "POST") output_.append("Cache-Control: no-store\r\n");
    if (!response.body.empty())
      output_.append("Content-Type: ").append(response.content_type).append("\r\n");
    if (response.status != 304) {
      output_.append("Content-Length: ")
          .append(fmt::format_int(response.body.size()).c_str())
          .append("\r\n");
    }
    output_.append("\r\n");
    if (request_.method != "HEAD") output_.append(response.body);
    send_output();
  }

  void send_output() {
    enter(Phase::writing, worker_.patience_);
    asio::async_write(socket_, asio::buffer(output_),
                      [self = shared_from_this()](error_code error, std::size_t) {
                        if (error || self->phase_ == Phase::closed) return self->close();
                        self->keep_open_ ? self->await_next() : self->begin_lingering();
                      });
  }

  void await_next() {
    if (output_.capacity() > kept_buffer_bytes) std::string().swap(output_);
    if (request_.body.capacity() > kept_buffer_bytes) std::string().swap(request_.body);
    parser_.emplace(request_);
    enter(Phase::idle, keep_alive_time);
    input_.size() > 0 ? parse() : read();
  }

  // Closing with unread input would reset the connection, and the client might lose the response.
  void begin_lingering() {
    error_code ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
    enter(Phase::lingering, 2s);
    discard_input();
  }

  void discard_input() {
    input_.clear();
    socket_.async_read_some(input_.prepare(kept_buffer_bytes),
                            [self = shared_from_this()](error_code error, std::size_t) {
                              error ? self->close() : self->discard_input();
                            });
  }

  void close() {
    phase_ = Phase::closed;
    error_code ignored;
    std::ignore = socket_.close(ignored);
    worker_.connections_.erase(shared_from_this());
    if (worker_.draining_ && worker_.connections_.empty()) worker_.timer_.cancel();
  }

  Worker& worker_;
  Socket socket_;
  Phase phase_ = Phase::idle;
  Worker::Clock::time_point deadline_;
  boost::beast::flat_buffer input_;
  HttpRequest request_;
  std::optional<RequestParser> parser_;
  std::string output_;
  bool keep_open_ = false;
};

Worker::Worker(const HttpHandler& handler, std::chrono::seconds patience,
               std::size_t max_connections)
    : handler_(handler), patience_(patience), max_connections_(max_connections) {
  tick();
  thread_ = std::jthread([this] { run(); });
}

// Waking a sleeping core costs several times what a request does, so the thread looks for more work
// for a moment before it sleeps: as long as a client takes to ask again, or a fast disk to sync a
// lone change. While several changes wait, the commit loop has better use for the core.
void Worker::run() {
  while (context_.run_one() > 0) {
    Clock::time_point busy_at = Clock::now();
    while (!crowded_ && Clock::now() - busy_at < (handling_ == 0 ? 50us : 300us)) {
      if (context_.poll() > 0) {
        busy_at = Clock::now();
      } else {
        std::this_thread::yield();
      }
    }
  }
}

void Worker::adopt(Socket socket) {
  asio::post(context_, [this, socket = std::move(socket)]() mutable {
    const auto connection = std::make_shared<Connection>(*this, std::move(socket));
    connections_.insert(connection);
    connection->start(connections_.size() <= max_connections_);
  });
}

void Worker::drain() {
  asio::post(context_, [this] {
    draining_ = true;
    streams_.drain();
    timer_.cancel();
  });
}

void Worker::tick() {
  now_ = Clock::now();
  crowded_ = handling_ > 1;
  common_headers_ =
      fmt::format("Date: {:%a, %d %b %Y %T} GMT\r\nX-Content-Type-Options: nosniff\r\n",
                  fmt::gmtime(std::time(nullptr)));
  for (const auto& connection : std::vector(connections_.begin(), connections_.end())) {
    connection->check_deadline();
  }
  streams_.tick();
  if (draining_ && connections_.empty()) return;
  timer_.expires_after(250ms);
  timer_.async_wait([this](error_code) { tick(); });
}

}  // namespace settled::api
