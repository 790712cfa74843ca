#include "bench/compare/load.h"

#include <sys/epoll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <future>
#include <span>

#include "bench/compare/process.h"

namespace settled::bench {

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Runs one thread's share of the clients, and returns the seconds that each request took.
std::vector<float> drive_share(const Links& links, const Load& load, std::size_t thread,
                               Clock::time_point began, Random random) {
  const int poller = epoll_create1(EPOLL_CLOEXEC);
  for (const auto& link : links) {
    epoll_event interest{.events = EPOLLIN, .data = {.ptr = link.get()}};
    epoll_ctl(poller, EPOLL_CTL_ADD, link->socket(), &interest);
  }

  const std::size_t clients = load.clients / load.threads;
  std::vector<Clock::time_point> sent_at(clients);
  std::vector<std::size_t> sent_by(clients);
  std::vector<float> latencies;
  std::size_t sent = 0;
  const auto send = [&](std::size_t client, Clock::time_point now) {
    const std::size_t first_key = (thread * clients) + client;
    const std::size_t own_keys = (key_count - first_key + load.clients - 1) / load.clients;
    const std::size_t nth = load.keys_in_order ? sent_by[client]++ : random() % own_keys;
    const bool over =
        sent == load.requests / load.threads || Seconds(now - began).count() >= load.seconds;
    if (over || nth == own_keys) return;
    ++sent;
    sent_at[client] = now;
    links[client % links.size()]->send(client, first_key + (nth * load.clients), random);
  };
  for (std::size_t client = 0; client < clients; ++client) send(client, Clock::now());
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
  close(poller);
  return latencies;
}

}  // namespace

Throughput drive(const Connect& connect, const Load& load) {
  static Random seeds = seeded(2027);
  std::vector<Links> links(load.threads);
  for (Links& each : links) each = connect(load.clients / load.threads);

  const Clock::time_point began = Clock::now();
  std::vector<std::future<std::vector<float>>> shares(load.threads);
  for (std::size_t thread = 0; thread < load.threads; ++thread) {
    shares[thread] = std::async(std::launch::async, drive_share, std::cref(links[thread]), load,
                                thread, began, seeded(seeds()));
  }
  for (const auto& share : shares) share.wait();
  const Seconds took = Clock::now() - began;

  std::vector<float> latencies;
  for (auto& share : shares) std::ranges::copy(share.get(), std::back_inserter(latencies));
  const auto p99 = latencies.begin() + (std::ssize(latencies) * 99 / 100);
  std::ranges::nth_element(latencies, p99);
  return {static_cast<double>(latencies.size()) / took.count(), *p99 * 1000.0, load.clients};
}

void write_each_key(const Connect& connect) {
  drive(connect, {.clients = 16, .keys_in_order = true});
}

}  // namespace settled::bench
