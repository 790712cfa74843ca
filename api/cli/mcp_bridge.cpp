#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <iostream>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "api/cli/client_commands.h"
#include "api/cli/mcp_relay.h"
#include "ledger/json/parse.h"
#include "ledger/json/write.h"

namespace settled::api {
namespace {

// Further requests wait their turn. An answer that is a stream lasts, so each adds a relay of its
// own.
constexpr std::size_t max_concurrent_relays = 64;

// One stdio call, so that the lines of concurrent answers do not mix.
void write_to_client(std::string_view message) {
  const std::string line = fmt::format("{}\n", message);
  (void)std::fwrite(line.data(), 1, line.size(), stdout);
  (void)std::fflush(stdout);
}

// Relays a client's requests side by side, each thread on a connection of its own. One thread
// calls take(). The destructor ends streams and waits for all other answers.
class StdioBridge {
 public:
  explicit StdioBridge(RemoteAddress server) : server_(std::move(server)) {}
  StdioBridge(const StdioBridge&) = delete;
  StdioBridge& operator=(const StdioBridge&) = delete;

  ~StdioBridge() {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    for (Exchange& exchange : open_) {
      if (exchange.lasts) exchange.cancellation.request_stop();
    }
    work_arrived_.notify_all();
  }

  void take(std::string line) {
    auto parsed = json::parse(line);
    if (!parsed && parsed.error().outline.is_null()) {
      write_to_client(
          json::compact(bridge_error(nullptr, BridgeError::parse_error, parsed.error().message)));
      return;
    }
    BridgedMessage message{.text = std::move(line),
                           .body = std::move(parsed ? *parsed : parsed.error().outline)};
    if (message.method() == "initialize") {
      shake_hands(message);
      return;
    }
    message.legacy_revision = legacy_revision_;
    message.session_id = session_id_;
    if (message.method() == "notifications/cancelled") {
      const bool server_must_hear = cancel(message.parameter("requestId"));
      if (!server_must_hear) return;
    }
    enqueue(std::move(message));
  }

 private:
  struct Exchange {
    BridgedMessage message;
    std::stop_source cancellation;
    bool lasts = false;  // A subscription, or a call that waits for a person.
  };

  // Holds up later messages, as their headers name the revision agreed here.
  void shake_hands(const BridgedMessage& initialize) {
    const auto note_revision = [this](std::string_view text) {
      const auto answer = json::parse(text);
      if (const json::Value* result = answer ? json::member(*answer, "result") : nullptr) {
        legacy_revision_ = json::text(*result, "protocolVersion");
      }
      write_to_client(text);
    };
    const auto note_session = [this](const ResponseHead& head) {
      session_id_ = head.mcp_session_id;
    };
    HttpClient client;
    relay_message(client, server_, initialize, note_revision, note_session, {});
  }

  // Closes the request's stream, which is all that cancels a modern one. Returns whether it was a
  // legacy one, which only the notification cancels.
  bool cancel(const json::Value& request_id) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(open_, [&request_id](const Exchange& exchange) {
      const json::Value* id = json::member(exchange.message.body, "id");
      return id != nullptr && *id == request_id;
    });
    if (found == open_.end()) return false;
    found->cancellation.request_stop();
    return found->message.modern_revision().empty();
  }

  void enqueue(BridgedMessage message) {
    const std::scoped_lock lock(mutex_);
    const bool lasts = message.is_subscription();
    if (lasts) ++lasting_;
    waiting_.push_back(
        open_.insert(open_.end(), Exchange{.message = std::move(message), .lasts = lasts}));
    add_worker_if_needed();
    work_arrived_.notify_one();
  }

  // Requires the lock.
  void add_worker_if_needed() {
    if (!closing_ && workers_.size() < std::min(open_.size(), max_concurrent_relays + lasting_)) {
      workers_.emplace_back([this] { work(); });
    }
  }

  void note_head(Exchange& exchange, const ResponseHead& head) {
    const std::scoped_lock lock(mutex_);
    if (head.media_type != "text/event-stream" || exchange.lasts) return;
    exchange.lasts = true;
    ++lasting_;
    if (closing_) exchange.cancellation.request_stop();
    add_worker_if_needed();
  }

  void work() {
    HttpClient client;
    std::unique_lock lock(mutex_);
    while (true) {
      work_arrived_.wait(lock, [this] { return closing_ || !waiting_.empty(); });
      if (waiting_.empty()) return;
      const auto exchange = waiting_.front();
      waiting_.pop_front();
      lock.unlock();
      relay_message(
          client, server_, exchange->message, write_to_client,
          [&](const ResponseHead& head) { note_head(*exchange, head); },
          exchange->cancellation.get_token());
      lock.lock();
      if (exchange->lasts) --lasting_;
      open_.erase(exchange);
    }
  }

  const RemoteAddress server_;
  std::string legacy_revision_;
  std::string session_id_;

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::list<Exchange> open_;  // Waiting or under way.
  std::deque<std::list<Exchange>::iterator> waiting_;
  std::size_t lasting_ = 0;  // Among open_.
  bool closing_ = false;

  std::vector<std::jthread> workers_;  // Last, so that they are joined first.
};

}  // namespace

ExitStatus run_mcp_bridge() {
  auto server = RemoteAddress::from_environment();
  if (!server) return conclude(std::unexpected(server.error()), /*as_json=*/false);
  StdioBridge bridge(std::move(*server));
  for (std::string line; std::getline(std::cin, line);) {
    if (line.find_first_not_of(" \t\r") != std::string::npos) bridge.take(line);
  }
  return ExitStatus::done;
}

}  // namespace settled::api
