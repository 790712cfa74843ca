#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace settled::bench {

// Ends the run, and with it every process that it started: no figure is worth having after a fault.
[[noreturn]] void give_up(std::string_view why);
inline void require(bool condition, std::string_view what) {
  if (!condition) give_up(what);
}

struct Launch {
  std::vector<std::string> command;
  std::filesystem::path output;  // Takes stdout and stderr.
  bool unprivileged = false;     // As `nobody` if we are root, which PostgreSQL refuses to be.
  int stop_signal = 15;
};

class Process {
 public:
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();  // Stops it, and waits.

  bool wait();  // Whether it exited with 0.

 private:
  pid_t id_;
  int stop_signal_;
};

// Runs to the end, requires success, and returns what it printed.
std::string run(const Launch& launch);

double seconds_of(const std::function<void()>& work);
void wait_until(const std::function<bool()>& ready, std::string_view what);

std::uint16_t free_port();
int connect_to(std::uint16_t port);  // On loopback; -1 if nothing listens.
void send_all(int socket, std::string_view bytes);

}  // namespace settled::bench
