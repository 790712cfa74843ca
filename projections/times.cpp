#include "projections/times.h"

#include "ledger/log/bytes.h"

namespace settled::projections {
namespace {

constexpr Seq events_per_mark = 16;

std::string mark_key(Seq seq) {
  std::string key;
  ledger::append_big(key, seq);
  return key;
}

// The highest number above `low` and up to `high` for which `holds`; else `low`.
template <class Predicate>
Seq last_for_which(Seq low, Seq high, const Predicate& holds) {
  while (low < high) {
    const Seq middle = high - (high - low) / 2;
    if (holds(middle)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

}  // namespace

void fold_times(const ledger::Event& event, RowWriter& rows) {
  if (event.seq % events_per_mark != 0) return;
  std::string row;
  ledger::append_little<std::uint64_t>(row, event.time);
  rows.put(RowKey(event.tenant, Table::time_mark, mark_key(event.seq)), std::move(row));
}

Seq seq_at_time(const View& view, Micros time) {
  const Seq marked =
      events_per_mark * last_for_which(0, view.seq() / events_per_mark, [&](Seq mark) {
        const Row row = view.row(Table::time_mark, mark_key(mark * events_per_mark));
        return row && static_cast<Micros>(ledger::load_little<std::uint64_t>(*row)) <= time;
      });
  return last_for_which(marked, std::min(marked + events_per_mark - 1, view.seq()), [&](Seq seq) {
    const auto record = view.record(seq);
    return record && record->event().time <= time;
  });
}

}  // namespace settled::projections
