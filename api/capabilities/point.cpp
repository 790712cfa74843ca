#include "api/capabilities/point.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "api/capabilities/answer.h"
#include "projections/times.h"

namespace settled::api {
namespace {

rules::Decision<Micros> time_of_point(std::string_view point, rules::DayEdge edge,
                                      std::string_view argument) {
  if (const auto time = rules::parse_time(point, edge)) return *time;
  return invalid_argument(fmt::format("/{}", argument), "invalid_format",
                          "Expected a sequence number, a date such as 2027-01-31, or an RFC 3339 "
                          "time with its offset, such as 2027-01-31T09:30:00Z.");
}

}  // namespace

std::optional<Seq> parse_seq(std::string_view digits) {
  Seq seq = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), seq);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return seq;
}

std::optional<Seq> take_seq(std::string_view& cursor) {
  const std::size_t dot = cursor.find('.');
  if (dot == std::string_view::npos) return std::nullopt;
  return parse_seq(std::exchange(cursor, cursor.substr(dot + 1)).substr(0, dot));
}

rules::Decision<Seq> last_event_until(const projections::View& view, std::string_view point,
                                      std::string_view argument) {
  if (const auto seq = parse_seq(point)) return *seq;
  const auto time = time_of_point(point, rules::DayEdge::end, argument);
  SETTLED_TRY(time);
  return projections::seq_at_time(view, *time);
}

rules::Decision<Seq> first_event_from(const projections::View& view, std::string_view point,
                                      std::string_view argument) {
  if (const auto seq = parse_seq(point)) return *seq;
  const auto time = time_of_point(point, rules::DayEdge::start, argument);
  SETTLED_TRY(time);
  return projections::seq_at_time(view, *time - 1) + 1;
}

std::string point_text(const json::Value& arguments, std::string_view argument) {
  const json::Value* point = json::member(arguments, argument);
  if (point != nullptr && point->is_number()) return json::compact(*point);
  return std::string(json::text(arguments, argument));
}

rules::Decision<Seq> state_at(const projections::View& view, std::string_view point,
                              std::string_view argument) {
  if (point.empty()) return view.seq();
  auto seq = last_event_until(view, point, argument);
  if (!seq || *seq <= view.seq()) return seq;
  return invalid_argument(fmt::format("/{}", argument), "too_big",
                          fmt::format("The newest event is {}.", view.seq()));
}

rules::Decision<Seq> state_from(const projections::View& view, std::string_view point,
                                std::string_view argument) {
  const auto start = rules::parse_time(point, rules::DayEdge::start);
  const bool is_date = start != rules::parse_time(point, rules::DayEdge::end);
  if (start && is_date) return projections::seq_at_time(view, *start - 1);
  return state_at(view, point, argument);
}

rules::Decision<Micros> time_at(const projections::View& view, std::string_view point,
                                rules::DayEdge edge, std::string_view argument) {
  if (!parse_seq(point)) return time_of_point(point, edge, argument);
  const auto seq = state_at(view, point, argument);
  SETTLED_TRY(seq);
  const auto record = view.record(std::max<Seq>(*seq, 1));
  return record ? record->event().time : 0;
}

}  // namespace settled::api
