#include "projections/activity.h"

#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>

#include <optional>
#include <ranges>

// An event is under two terms. One is its highest risk, as a digit. The other has a line for each
// area that it altered: a line feed, the highest risk there, and the area.
namespace settled::projections {
namespace {

std::string_view area_of(std::string_view key) {
  const std::string_view kind = rules::kind_of(key);
  return kind == "governance" ? key : kind;
}

char digit_of(Risk risk) { return static_cast<char>('0' + std::to_underlying(risk)); }

// The highest risk among the areas that count; nothing if none does.
std::optional<std::size_t> counted_risk(std::string_view term, const AreaTest& counts) {
  std::optional<std::size_t> highest;
  for (const auto part : std::views::split(term.substr(1), '\n')) {
    const std::string_view line(part.begin(), part.end());
    if (counts(line.substr(1))) highest = std::max<std::size_t>(highest.value_or(0), line[0] - '0');
  }
  return highest;
}

}  // namespace

void fold_activity(const ledger::Event& event, RowWriter& rows) {
  boost::container::small_flat_map<std::string_view, Risk, 4> areas;
  for (const ledger::Change& change : event.changes) {
    if (!change.alters()) continue;
    Risk& risk = areas[area_of(change.key)];
    risk = std::max(risk, change.risk);
  }
  if (areas.empty()) return;
  std::string term;
  char highest = '0';
  for (const auto& [area, risk] : areas) {
    term.append({'\n', digit_of(risk)}).append(area);
    highest = std::max(highest, digit_of(risk));
  }
  rows.post_counted(RowKey(event.tenant, Table::activity, std::string_view(&highest, 1)),
                    event.seq);
  rows.post_counted(RowKey(event.tenant, Table::activity, term), event.seq);
}

std::vector<CountsByRisk> count_activity(const View& view, std::span<const Seq> bounds,
                                         const AreaTest& counts) {
  std::vector<CountsByRisk> buckets(bounds.size() - 1);
  const auto add = [&](std::string_view term, std::size_t risk) {
    const std::uint64_t at_start = view.count(Table::activity, term, bounds.front());
    std::uint64_t until = view.count(Table::activity, term, bounds.back());
    for (std::size_t i = buckets.size(); i-- > 0 && until > at_start;) {
      if (bounds[i] == bounds[i + 1]) continue;
      const std::uint64_t before = view.count(Table::activity, term, bounds[i]);
      buckets[i].at(risk) += until - before;
      until = before;
    }
  };
  if (!counts) {
    for (const Risk risk : {Risk::low, Risk::high, Risk::critical})
      add(std::string(1, digit_of(risk)), std::to_underlying(risk));
    return buckets;
  }
  view.scan_rows(Table::activity, "\n", "\n", [&](std::string_view term, const Row& /*empty*/) {
    if (const auto risk = counted_risk(term, counts)) add(term, *risk);
    return true;
  });
  return buckets;
}

}  // namespace settled::projections
