#pragma once

#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "api/capabilities/stream.h"
#include "api/engine/commit_signal.h"
#include "api/http/socket.h"

namespace settled::api {

// Moves one thread's streams into their sockets, in turn and in short slices of time. While the
// server has other work, it rests three times as long as it worked: streams then fall behind and
// get more with each write, and requests keep most of the thread. Only that thread may call it.
class StreamPump {
 public:
  using Clock = std::chrono::steady_clock;

  // A client that takes nothing for as long as `patience` is disconnected.
  StreamPump(boost::asio::io_context& context, CommitSignal& commits,
             std::chrono::seconds patience);
  StreamPump(const StreamPump&) = delete;
  StreamPump& operator=(const StreamPump&) = delete;
  ~StreamPump();

  // Sends the response's `head`, then the stream, and closes. Requires a non-blocking socket.
  void adopt(Socket socket, std::string_view head, std::unique_ptr<Stream> stream, bool chunked);

  void note_request() { ++requests_; }
  void tick();   // A few times a second.
  void drain();  // Ends every stream at once, and each that is adopted later.

 private:
  struct Outlet;
  using OutletPtr = std::shared_ptr<Outlet>;

  void schedule();
  void rest_for(Clock::duration time);
  void await_commit();
  void run_slice();
  void make_all_due();

  void serve(const OutletPtr& outlet);
  void send(const OutletPtr& outlet, std::string_view text, Stream::Progress progress);
  void file(const OutletPtr& outlet, Stream::Progress progress);
  void await_hang_up(const OutletPtr& outlet);
  void dismiss(const OutletPtr& outlet);
  void close(const OutletPtr& outlet);

  boost::asio::io_context& context_;
  CommitSignal& commits_;
  Clock::duration patience_;
  boost::asio::steady_timer rest_;

  // An open outlet is due, is caught up, or waits for its client to take what it was sent.
  std::unordered_set<OutletPtr> open_;
  std::deque<OutletPtr> due_;
  std::vector<OutletPtr> caught_up_;
  std::string piece_;  // Shared, so that only an outlet whose client lags has a buffer.

  std::uint64_t commits_seen_ = 0;
  std::uint64_t requests_ = 0;
  std::uint64_t activity_seen_ = 0;  // Commits and requests, as of the end of the last slice.
  bool scheduled_ = false;
  bool draining_ = false;
};

}  // namespace settled::api
