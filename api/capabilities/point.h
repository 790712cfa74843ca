#pragma once

#include <string_view>

#include "ledger/rules/refusal.h"
#include "ledger/rules/time.h"
#include "projections/view.h"

// A point in a tenant's history is a sequence number, an RFC 3339 time or a date.
namespace settled::api {

// The last event up to the point. `argument` names it in a refusal.
rules::Decision<Seq> last_event_until(const projections::View& view, std::string_view point,
                                      std::string_view argument);

// The first event from the point on, which may not have happened yet.
rules::Decision<Seq> first_event_from(const projections::View& view, std::string_view point,
                                      std::string_view argument);

// An argument that may be a number or a string, as text; empty if it is absent.
std::string point_text(const json::Value& arguments, std::string_view argument);

// The event that the state is wanted after: the newest, for an empty point. Refuses a sequence
// number that is yet to come, since the answer would not stay true.
rules::Decision<Seq> state_at(const projections::View& view, std::string_view point,
                              std::string_view argument = "at");

// The same, for the start of a period: a date is its start.
rules::Decision<Seq> state_from(const projections::View& view, std::string_view point,
                                std::string_view argument);

// The time that a point stands for. That of a sequence number is its event's.
rules::Decision<Micros> time_at(const projections::View& view, std::string_view point,
                                rules::DayEdge edge, std::string_view argument);

std::optional<Seq> parse_seq(std::string_view digits);

// Removes a number and the dot after it from the start of a cursor.
std::optional<Seq> take_seq(std::string_view& cursor);

}  // namespace settled::api
