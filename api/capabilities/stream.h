#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace settled::api {

// An answer that goes on: server-sent events, made only as fast as the client takes them. One
// thread at a time.
class Stream {
 public:
  enum class Progress : std::uint8_t {
    caught_up,  // Ask again after the next commit, and a few times a second.
    behind,     // There is more already. The text may have stopped in the middle of an event.
    ended,
  };

  static constexpr std::size_t piece_bytes = 64 << 10;

  virtual ~Stream() = default;

  // Does a bounded amount of work, and appends to `out` until that holds about piece_bytes.
  virtual Progress read(std::string& out) = 0;

  // Appends its last words, because the server is stopping.
  virtual void close(std::string& out) = 0;
};

}  // namespace settled::api
