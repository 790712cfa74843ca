#include "bench/compare/load.h"

#include <sys/epoll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <span>

#include "bench/compare/process.h"

namespace settled::bench {

Throughput drive(const Connect& connect, const Load& load) {
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  static Random random = seeded(2027);

  const Links links = connect(load.clients);
  const int poller = epoll_create1(EPOLL_CLOEXEC);
  for (const auto& link : links) {
    epoll_event interest{.events = EPOLLIN, .data = {.ptr = link.get()}};
    epoll_ctl(poller, EPOLL_CTL_ADD, link->socket(), &interest);
  }

  std::vector<Clock::time_point> sent_at(load.clients);
  std::vector<std::size_t> sent_by(load.clients);
  std::vector<float> latencies;
  std::size_t sent = 0;
  const Clock::time_point began = Clock::now();
  const auto send = [&](std::size_t client, Clock::time_point now) {
    const std::size_t own_keys = (key_count - client + load.clients - 1) / load.clients;
    const std::size_t nth = load.keys_in_order ? sent_by[client]++ : random() % own_keys;
    if (nth == own_keys || sent == load.requests || Seconds(now - began).count() >= load.seconds)
      return;
    ++sent;
    sent_at[client] = now;
    links[client % links.size()]->send(client, client + (nth * load.clients), random);
  };
  for (std::size_t client = 0; client < load.clients; ++client) send(client, Clock::now());
  for (const auto& link : links) link->flush();

  std::array<epoll_event, 256> ready{};
  std::vector<std::size_t> answered;
  while (latencies.size() < sent) {
    const int count = epoll_wait(poller, ready.data(), ready.size(), 60'000);
    require(count != 0, "a server stopped answering");
    for (const epoll_event& event :
         std::span(ready).first(static_cast<std::size_t>(std::max(count, 0)))) {
      Link& link = *static_cast<Link*>(event.data.ptr);
      answered.clear();
      link.receive(answered);
      const Clock::time_point now = Clock::now();
      for (const std::size_t client : answered) {
        latencies.push_back(static_cast<float>(Seconds(now - sent_at[client]).count()));
        send(client, now);
      }
      link.flush();
    }
  }
  const Seconds took = Clock::now() - began;
  close(poller);

  const auto p99 = latencies.begin() + (std::ssize(latencies) * 99 / 100);
  std::ranges::nth_element(latencies, p99);
  return {static_cast<double>(sent) / took.count(), *p99 * 1000.0, load.clients};
}

void write_each_key(const Connect& connect) {
  drive(connect, {.clients = 16, .keys_in_order = true});
}

}  // namespace settled::bench
