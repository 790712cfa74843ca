#pragma once

#include "api/capabilities/capability.h"
#include "projections/event_walk.h"

namespace settled::api {

// The events that match the filters of a call to get_history. It leaves out most of those that the
// caller may not see, but not all.
rules::Decision<projections::Filter> history_filter(const Call& call, const projections::View& now);

}  // namespace settled::api
