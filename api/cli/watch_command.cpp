#include "api/cli/watch_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <random>
#include <thread>

#include "api/cli/remote.h"
#include "api/cli/terminal.h"
#include "api/cli/views.h"
#include "api/outbound/event_stream.h"
#include "ledger/error.h"
#include "ledger/json/parse.h"
#include "ledger/json/write.h"

namespace settled::api {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds first_reconnect_pause{100};
constexpr milliseconds longest_reconnect_pause{5000};

std::string query_value(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    const bool plain = std::isalnum(c) != 0 || c == '-' || c == '_' || c == ',' || c == ':';
    encoded += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

void show_watched_change(const json::Value& change) {
  constexpr std::size_t longest_inline_config = 80;
  const std::string action = field_text(change, "action");
  Phrase sign{"  ~ ", Tone::warning};
  if (action == "create") sign = {"  + ", Tone::good};
  if (action == "delete") sign = {"  - ", Tone::bad};
  print_line(stdout, {sign, {change_label(change), Tone::strong}, {"  " + action}});
  const json::Value* config = json::member(change, "config");
  if (config == nullptr || action == "delete") return;
  const std::string text = json::compact(*config);
  print_block(stdout, "      ",
              text.size() > longest_inline_config ? json::indented(*config) : text);
}

void show_watched_batch(const json::Value& batch, const std::string& cursor) {
  print_line(stdout, {{"#" + field_text(batch, "seq"), Tone::strong},
                      {fmt::format("  {}  {}", json::text(batch, "time"), cursor), Tone::faint}});
  for (const json::Value& change : json::items(batch, "changes")) show_watched_change(change);
}

// Requests a stop when a whole period passes without a sign of life. The server sends one every 15
// seconds, and a connection that died without a word would otherwise be waited on for long.
class SilenceAlarm {
 public:
  void note_life() { heard_ = true; }
  std::stop_token token() const { return alarm_.get_token(); }

 private:
  void listen(const std::stop_token& done) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    while (heard_.exchange(false) && !done.stop_requested())
      sleeper.wait_for(lock, done, std::chrono::seconds(40), [] { return false; });
    alarm_.request_stop();
  }

  std::atomic<bool> heard_ = true;
  std::stop_source alarm_;
  std::jthread thread_{[this](const std::stop_token& done) { listen(done); }};
};

class Follower {
 public:
  Follower(RemoteAddress server, const WatchOptions& options)
      : server_(std::move(server)), options_(options), cursor_(options.after) {}

  CommandFailure follow() {
    std::minstd_rand random(std::random_device{}());
    for (milliseconds pause = first_reconnect_pause;;
         pause = std::min(2 * pause, longest_reconnect_pause)) {
      CommandFailure end = read_stream();
      const bool passing = end.refusal.is_null() || json::flag(end.refusal, "retryable");
      if (!began_ || !passing || std::ferror(stdout) != 0) return end;
      if (std::exchange(connected_, false)) {
        print_line(stderr, {{"The stream ended. Reconnecting.", Tone::warning}});
        pause = first_reconnect_pause;
      }
      // At random, so that the watchers of a restarted server do not all return at once.
      std::this_thread::sleep_for(
          std::max(wait_asked_by(end.refusal), pause / 2 + milliseconds(random()) % (pause / 2)));
    }
  }

 private:
  static milliseconds wait_asked_by(const json::Value& refusal) {
    const json::Value* data = json::member(refusal, "data");
    const json::Value* wait = data != nullptr ? json::member(*data, "retryAfterMs") : nullptr;
    return milliseconds(wait != nullptr && wait->is_int64() ? wait->get_int64() : 0);
  }

  // One connection, until it ends. Returns why it did.
  CommandFailure read_stream() {
    constexpr std::size_t longest_refusal = 1 << 20;
    OutboundRequest request = server_.get(fmt::format(
        "/v1/watch?kinds={}&after={}",
        query_value(fmt::format("{}", fmt::join(options_.kinds, ","))), query_value(cursor_)));
    request.timeout = {};
    request.headers.push_back({"Accept", "text/event-stream"});
    request.headers.push_back({"Settled-Via", "cli"});

    EventStreamReader events;
    SilenceAlarm silence;
    std::string refusal;  // The body of a refused request, or the data of an error event.
    const auto receive = [&](const ResponseHead& head, std::string_view piece) {
      silence.note_life();
      if (head.status != 200 || head.media_type != "text/event-stream")
        return refusal.append(piece).size() <= longest_refusal;
      for (const ServerSentEvent& event : events.read(piece)) {
        if (event.type == "error") refusal = event.data;
        if (event.type.empty() && !take(event)) return false;
      }
      return std::fflush(stdout) == 0;
    };
    const auto head = client_.stream(request, receive, silence.token());

    if (std::ferror(stdout) != 0) return {.status = ExitStatus::unreachable};
    if (auto body = json::parse(refusal); body && !json::text(*body, "code").empty())
      return {.status = ExitStatus::refused, .refusal = std::move(*body)};
    return {.status = ExitStatus::unreachable,
            .message = head ? server_.explain_foreign_answer(head->status)
                            : server_.explain({.message = head.error().message})};
  }

  // Returns false, and stays before the event, if it is damaged.
  bool take(const ServerSentEvent& event) {
    if (!event.data.empty()) {
      auto batch = json::parse(event.data);
      if (!batch || !batch->is_object()) return false;
      batch->get_object()["cursor"] = event.id;
      options_.json ? print_json(*batch) : show_watched_batch(*batch, event.id);
    }
    cursor_ = event.id;
    if (!std::exchange(connected_, true))
      print_line(stderr, {{fmt::format("Watching after {}.", cursor_), Tone::faint}});
    began_ = true;
    return true;
  }

  RemoteAddress server_;
  const WatchOptions& options_;
  HttpClient client_;
  std::string cursor_;
  bool began_ = false;      // Whether any connection has given a cursor.
  bool connected_ = false;  // Whether this one has.
};

}  // namespace

ExitStatus run_watch(const WatchOptions& options) {
  auto server = RemoteAddress::from_environment();
  return conclude(
      std::unexpected(server ? Follower(std::move(*server), options).follow() : server.error()),
      options.json);
}

}  // namespace settled::api
