#include "bench/compare/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>

namespace settled::bench {
namespace {

sockaddr_in loopback(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

void give_up(std::string_view why) {
  fmt::print(stderr, "benchmark failed: {}\n", why);
  std::_Exit(1);
}

Process::Process(const Launch& launch) : id_(fork()), stop_signal_(launch.stop_signal) {
  require(id_ >= 0, "cannot fork");
  if (id_ > 0) return;
  const int output = open(launch.output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  require(output >= 0, "cannot write " + launch.output.string());
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  constexpr uid_t nobody = 65534;
  if (launch.unprivileged && geteuid() == 0) {
    require(setgid(nobody) == 0 && setuid(nobody) == 0 && chdir("/") == 0, "cannot give up root");
  }
  prctl(PR_SET_PDEATHSIG, stop_signal_);
  std::vector<std::string> words = launch.command;
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  execvp(arguments.front(), arguments.data());
  give_up("cannot run " + words.front());
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, stop_signal_);
  wait();
}

bool Process::wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return status == 0;
}

std::string run(const Launch& launch) {
  const bool succeeded = Process(launch).wait();
  std::ostringstream output;
  output << std::ifstream(launch.output).rdbuf();
  require(succeeded, launch.command.front() + ": " + output.str());
  return output.str();
}

double seconds_of(const std::function<void()>& work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

void wait_until(const std::function<bool()>& ready, std::string_view what) {
  for (int attempt = 0; !ready(); ++attempt) {
    require(attempt < 1200, fmt::format("{} did not start", what));
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

std::uint16_t free_port() {
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  require(probe >= 0 && bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0,
          "no free port");
  close(probe);
  return ntohs(address.sin_port);
}

int connect_to(std::uint16_t port) {
  const int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (client < 0) give_up("no socket");
  const sockaddr_in address = loopback(port);
  const int on = 1;
  setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    return client;
  close(client);
  return -1;
}

void send_all(int socket, std::string_view bytes) {
  require(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes),
          "a server hung up");
}

}  // namespace settled::bench
