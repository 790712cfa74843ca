#include "bench/compare/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace settled::bench {
namespace {

std::string rate_cell(const Throughput& measured) {
  if (measured.clients == 0) return "";
  return fmt::format("{}/s ({})", fmt::group_digits(std::lround(measured.per_second / 100) * 100),
                     measured.clients);
}

std::string unit_cell(double figure, int decimals, std::string_view unit) {
  return figure == 0 ? "" : fmt::format("{:.{}f} {}", figure, decimals, unit);
}

}  // namespace

std::string comparison_table(const Figures& settled, const Figures& postgres, const Figures& etcd) {
  std::string table =
      "| Work | settled | PostgreSQL | etcd | Lead over the better |\n|---|--:|--:|--:|--:|\n";
  const auto rates = [&](std::string_view work, const Throughput& ours, const Throughput& first,
                         const Throughput& second) {
    table += fmt::format("| {} | {} | {} | {} | {:.2f}× |\n", work, rate_cell(ours),
                         rate_cell(first), rate_cell(second),
                         ours.per_second / std::max(first.per_second, second.per_second));
  };
  const auto costs = [&](std::string_view work, int decimals, std::string_view unit, double ours,
                         double first, double second = 0) {
    table += fmt::format("| {} | {} | {} | {} | {:.2f}× |\n", work, unit_cell(ours, decimals, unit),
                         unit_cell(first, decimals, unit), unit_cell(second, decimals, unit),
                         (second == 0 ? first : std::min(first, second)) / ours);
  };
  rates("Durable applies, REST", settled.applies, postgres.applies, etcd.applies);
  costs("Their p99", 1, "ms", settled.applies.p99_ms, postgres.applies.p99_ms, etcd.applies.p99_ms);
  costs("Their p99, all at 64 clients", 1, "ms", settled.applies.p99_ms,
        postgres.applies_at_64.p99_ms, etcd.applies_at_64.p99_ms);
  rates("The same, against a hash chain", settled.applies, postgres.other_applies, {});
  table += fmt::format("| Durable applies, MCP | {} | | | {:.0f}% of REST |\n",
                       rate_cell(settled.other_applies),
                       100 * settled.other_applies.per_second / settled.applies.per_second);
  rates("Durable applies, one client", settled.lone_applies, postgres.lone_applies,
        etcd.lone_applies);
  rates("Single-key reads", settled.reads, postgres.reads, etcd.reads);
  rates("Past reads", settled.past_reads, postgres.past_reads, {});
  costs("Rebuild all projections", 2, "s", settled.rebuild_seconds, postgres.rebuild_seconds);
  costs("Verify the log", 2, "s", settled.verify_seconds, postgres.verify_seconds);
  table += fmt::format("| Verify the log and the projections | {:.2f} s | | | |\n",
                       settled.full_verify_seconds);
  costs("Disk per event", 0, "B", settled.bytes_per_event, postgres.bytes_per_event);
  costs("The same, settled with a reason", 0, "B", settled.bytes_with_reason,
        postgres.bytes_per_event);
  return table;
}

}  // namespace settled::bench
