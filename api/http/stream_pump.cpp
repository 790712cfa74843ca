#include "api/http/stream_pump.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <tuple>
#include <utility>

namespace settled::api {

namespace asio = boost::asio;
using boost::system::error_code;
using Progress = Stream::Progress;
using namespace std::chrono_literals;

namespace {

constexpr auto slice_time = 300us;
constexpr auto shortest_rest = 1ms;  // Also bounds how often the commit loop has anyone to wake.
constexpr auto longest_rest = 20ms;
constexpr auto keep_alive_interval = 15s;

// The kernel doubles this. Left to itself it would hold megabytes for each client that lags.
constexpr int stream_send_buffer_bytes = 128 << 10;

void frame_as_chunk(std::string& text, bool last) {
  if (!text.empty()) text.insert(0, fmt::format("{:x}\r\n", text.size())).append("\r\n");
  if (last) text.append("0\r\n\r\n");
}

}  // namespace

struct StreamPump::Outlet {
  Socket socket;
  std::unique_ptr<Stream> stream;  // Null once closed.
  bool chunked;
  Clock::time_point sent_at;
  std::string unsent;  // Not empty exactly while a write is under way.
  std::array<char, 64> ignored_input{};
};

StreamPump::StreamPump(asio::io_context& context, CommitSignal& commits,
                       std::chrono::seconds patience)
    : context_(context), commits_(commits), patience_(patience), rest_(context) {}

StreamPump::~StreamPump() { commits_.cancel(this); }

void StreamPump::adopt(Socket socket, std::string_view head, std::unique_ptr<Stream> stream,
                       bool chunked) {
  error_code ignored;
  std::ignore = socket.set_option(Socket::send_buffer_size(stream_send_buffer_bytes), ignored);
  const auto outlet =
      std::make_shared<Outlet>(Outlet{std::move(socket), std::move(stream), chunked});
  open_.insert(outlet);
  await_hang_up(outlet);
  send(outlet, head, Progress::behind);
  draining_ ? dismiss(outlet) : schedule();
}

void StreamPump::tick() {
  if (open_.empty() && caught_up_.empty()) return;
  const Clock::time_point overdue = Clock::now() - patience_;
  std::vector<OutletPtr> stalled;
  std::ranges::copy_if(open_, std::back_inserter(stalled), [&](const OutletPtr& outlet) {
    return !outlet->unsent.empty() && outlet->sent_at < overdue;
  });
  for (const OutletPtr& outlet : stalled) close(outlet);
  if (!stalled.empty()) spdlog::info("disconnected {} stalled streams", stalled.size());
  make_all_due();
  schedule();
}

void StreamPump::drain() {
  draining_ = true;
  while (!open_.empty()) dismiss(OutletPtr(*open_.begin()));
}

void StreamPump::schedule() {
  if (std::exchange(scheduled_, true)) return;
  asio::post(context_, [this] { run_slice(); });
}

void StreamPump::rest_for(Clock::duration time) {
  scheduled_ = true;
  rest_.expires_after(std::clamp<Clock::duration>(time, shortest_rest, longest_rest));
  rest_.async_wait([this](error_code) { run_slice(); });
}

void StreamPump::await_commit() {
  commits_.await(this, commits_seen_, [this] {
    asio::post(context_, [this] {
      commits_.pass_on();
      schedule();
    });
  });
}

void StreamPump::run_slice() {
  scheduled_ = false;
  // Read before any stream is, so that a commit which a stream misses shows in the next slice.
  if (const std::uint64_t commits = commits_.count();
      std::exchange(commits_seen_, commits) != commits) {
    make_all_due();
  }
  if (due_.empty()) {
    if (!caught_up_.empty()) await_commit();
    return;
  }
  const Clock::time_point start = Clock::now();
  while (!due_.empty() && Clock::now() - start < slice_time) {
    const OutletPtr outlet = std::move(due_.front());
    due_.pop_front();
    if (outlet->stream) serve(outlet);
  }
  const std::uint64_t activity = commits_.count() + requests_;
  const bool server_is_busy = std::exchange(activity_seen_, activity) != activity;
  server_is_busy || due_.empty() ? rest_for(3 * (Clock::now() - start)) : schedule();
}

void StreamPump::make_all_due() {
  std::ranges::move(caught_up_, std::back_inserter(due_));
  caught_up_.clear();
}

void StreamPump::serve(const OutletPtr& outlet) {
  piece_.clear();
  Progress progress = Progress::ended;
  try {
    progress = outlet->stream->read(piece_);
  } catch (const std::exception& error) {
    spdlog::error("internal error in a stream: {}", error.what());
    return close(outlet);
  }
  const Clock::duration quiet = std::min<Clock::duration>(keep_alive_interval, patience_ / 2);
  if (piece_.empty() && Clock::now() - outlet->sent_at >= quiet) piece_ = ": keep-alive\n\n";
  if (outlet->chunked) frame_as_chunk(piece_, progress == Progress::ended);
  piece_.empty() ? file(outlet, progress) : send(outlet, piece_, progress);
}

void StreamPump::send(const OutletPtr& outlet, std::string_view text, Progress progress) {
  outlet->sent_at = Clock::now();
  error_code error;
  const std::size_t sent = outlet->socket.write_some(asio::buffer(text), error);
  if (error && error != asio::error::would_block) return close(outlet);
  if (sent == text.size()) return file(outlet, progress);

  outlet->unsent = text.substr(sent);
  asio::async_write(outlet->socket, asio::buffer(outlet->unsent),
                    [this, outlet, progress](error_code failure, std::size_t) {
                      std::string().swap(outlet->unsent);
                      if (failure || !outlet->stream || progress == Progress::ended)
                        return close(outlet);
                      due_.push_back(outlet);
                      schedule();
                    });
}

void StreamPump::file(const OutletPtr& outlet, Progress progress) {
  switch (progress) {
    case Progress::caught_up:
      return caught_up_.push_back(outlet);
    case Progress::behind:
      return due_.push_back(outlet);
    case Progress::ended:
      return close(outlet);
  }
}

// The client has nothing more to say, so whatever it does send ends the stream as well.
void StreamPump::await_hang_up(const OutletPtr& outlet) {
  outlet->socket.async_read_some(asio::buffer(outlet->ignored_input),
                                 [this, outlet](error_code, std::size_t) { close(outlet); });
}

// Waits for nobody: a client that cannot take the last words at once goes without them.
void StreamPump::dismiss(const OutletPtr& outlet) {
  if (outlet->stream && outlet->unsent.empty()) {
    piece_.clear();
    outlet->stream->close(piece_);
    if (outlet->chunked) frame_as_chunk(piece_, true);
    error_code ignored;
    outlet->socket.write_some(asio::buffer(piece_), ignored);
  }
  close(outlet);
}

void StreamPump::close(const OutletPtr& outlet) {
  outlet->stream.reset();
  error_code ignored;
  std::ignore = outlet->socket.close(ignored);
  open_.erase(outlet);
}

}  // namespace settled::api
