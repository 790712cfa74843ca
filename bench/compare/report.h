#pragma once

#include <string>

#include "bench/compare/load.h"

namespace settled::bench {

// Zero where a system has no such measurement.
struct Figures {
  Throughput applies;
  Throughput applies_at_64;  // Of a peer, whose best may be at another count.
  Throughput other_applies;  // settled over MCP; PostgreSQL with a hash chain.
  Throughput lone_applies;
  Throughput reads;
  Throughput past_reads;
  double rebuild_seconds = 0;
  double verify_seconds = 0;
  double full_verify_seconds = 0;  // With the projections.
  double bytes_per_event = 0;
  double bytes_with_reason = 0;
};

// The table of docs/performance.md.
std::string comparison_table(const Figures& settled, const Figures& postgres, const Figures& etcd);

}  // namespace settled::bench
