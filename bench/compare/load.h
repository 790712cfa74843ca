#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "bench/workload.h"

// One load generator for every system, so that each pays the same for it: clients that each wait
// for their answer before they send again.
namespace settled::bench {

enum class Work : std::uint8_t { write, read, past_read };

// A socket that carries the requests of one client, or of several if its protocol multiplexes.
class Link {
 public:
  virtual ~Link() = default;
  virtual int socket() const = 0;
  virtual void send(std::size_t client, std::size_t key, Random& random) = 0;
  virtual void flush() {}

  // Reads what has arrived, requires each answer to be a success, and names its client.
  virtual void receive(std::vector<std::size_t>& answered) = 0;
};

// For one thread, whose client c uses link c % links.size().
using Links = std::vector<std::unique_ptr<Link>>;
using Connect = std::function<Links(std::size_t clients)>;

struct Load {
  std::size_t clients = 1;
  std::size_t threads =
      1;  // Of the generator. Must divide `clients`, and `requests` if that is given.
  double seconds = std::numeric_limits<double>::infinity();
  std::size_t requests = std::numeric_limits<std::size_t>::max();
  bool keys_in_order = false;  // Else at random.
};

struct Throughput {
  double per_second = 0;
  double p99_ms = 0;
  std::size_t clients = 0;
};

// Each client has keys of its own, so that every compare-and-set can succeed.
Throughput drive(const Connect& connect, const Load& load);

// Writes every key once.
void write_each_key(const Connect& connect);

}  // namespace settled::bench
