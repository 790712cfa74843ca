#include "projections/activity.h"

#include <algorithm>

#include "api/capabilities/handlers.h"
#include "api/capabilities/point.h"
#include "api/capabilities/visibility.h"
#include "ledger/rules/access.h"
#include "projections/times.h"

namespace settled::api {
namespace {

using projections::View;
using rules::Decision;

constexpr Micros one_day = 86'400'000'000;

// A period, divided evenly.
struct Buckets {
  static Decision<Buckets> of(const Call& call, const View& now) {
    constexpr Micros usual_count = 30;
    constexpr Micros most_days = 400;
    const std::string from = point_text(call.arguments, "from");
    const std::string to = point_text(call.arguments, "to");
    const auto last = to.empty() ? (wall_time() / one_day + 1) * one_day - 1
                                 : time_at(now, to, rules::DayEdge::end, "to");
    SETTLED_TRY(last);
    const auto first = from.empty() ? *last + 1 - usual_count * one_day
                                    : time_at(now, from, rules::DayEdge::start, "from");
    SETTLED_TRY(first);
    if (*first > *last) return invalid_argument("/from", "too_big", "It is after `to`.");

    const Micros length = *last + 1 - *first;
    const bool by_day = length % one_day == 0 && length <= most_days * one_day;
    Micros count = by_day ? length / one_day : usual_count;
    if (const json::Value* given = json::member(call.arguments, "buckets"))
      count = given->to_number<Micros>();
    return Buckets{*first, length, std::min(count, length)};
  }

  // Without the product of `length` and `index`, which may overflow.
  Micros start_of(Micros index) const {
    return start + length / count * index + length % count * index / count;
  }

  Micros start;
  Micros length;
  Micros count;
};

}  // namespace

Decision<std::string> get_activity(const Call& call, const View& now) {
  const auto buckets = Buckets::of(call, now);
  SETTLED_TRY(buckets);
  std::vector<Seq> bounds;
  for (Micros i = 0; i <= buckets->count; ++i)
    bounds.push_back(projections::seq_at_time(now, buckets->start_of(i) - 1));

  const rules::Caller& caller = call.caller();
  const projections::AreaTest is_readable = [&](std::string_view area) {
    return area.contains('/') ? rules::may_read(now, caller, area)
                              : sight_of(now, caller, area) == Sight::all;
  };
  const bool partial = !sees_everything(caller);
  const auto counts = projections::count_activity(now, bounds, partial ? is_readable : nullptr);

  json::Writer out;
  out.begin_object().key("buckets").begin_array();
  Micros index = 0;
  for (const projections::CountsByRisk& bucket : counts) {
    out.begin_object().key("from").string(rules::format_time(buckets->start_of(index)));
    out.key("to").string(rules::format_time(buckets->start_of(++index) - 1));
    for (std::size_t risk = 0; risk < bucket.size(); ++risk)
      out.key(names<Risk>.at(risk)).number(bucket.at(risk));
    out.end_object();
  }
  out.end_array();
  if (partial) out.key("partial").boolean(true);
  return out.end_object().take();
}

}  // namespace settled::api
