#pragma once

#include <atomic>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <memory>
#include <string>
#include <thread>
#include <unordered_set>

#include "api/http/message.h"
#include "api/http/socket.h"
#include "api/http/stream_pump.h"

namespace settled::api {

class Connection;

// One thread and the connections that live on it. It checks all their deadlines on one tick, which
// costs a request nothing.
class Worker {
 public:
  using Clock = std::chrono::steady_clock;

  Worker(const HttpHandler& handler, std::chrono::seconds patience, std::size_t max_connections);

  // From any thread.
  boost::asio::io_context::executor_type executor() { return context_.get_executor(); }
  void adopt(Socket socket);  // Requires a socket of this executor.
  void drain();               // Ends streams now, and the thread with the last connection.
  void join() { thread_.join(); }

 private:
  friend class Connection;
  void run();
  void tick();

  const HttpHandler& handler_;
  std::chrono::seconds patience_;
  std::size_t max_connections_;
  boost::asio::io_context context_{1};
  boost::asio::steady_timer timer_{context_};
  std::unordered_set<std::shared_ptr<Connection>> connections_;
  StreamPump streams_{context_, handler_.commits(), patience_};
  Clock::time_point now_;       // As of the last tick.
  std::string common_headers_;  // Likewise.
  std::size_t handling_ = 0;    // Requests that wait for their response.
  bool crowded_ = false;        // Whether several have waited at once since the last tick.
  bool draining_ = false;
  std::jthread thread_;
};

}  // namespace settled::api
