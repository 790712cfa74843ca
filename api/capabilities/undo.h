#pragma once

#include <set>

#include "api/capabilities/reversal.h"
#include "api/capabilities/selection.h"

namespace settled::api {

struct UndoRequest {
  std::set<Seq> events;
  bool named = false;      // The caller chose each, so one that has nothing to undo is a conflict.
  bool overwrite = false;  // Also undo what is no longer as the events left it.
};

// Takes the events back field by field, the newest first.
rules::Decision<Reversal> undo_events(const projections::View& now, const rules::Caller& caller,
                                      const Selection& selection, const UndoRequest& request);

inline constexpr std::size_t most_undone_changes = 100'000;
rules::Refusal too_much_to_undo();

}  // namespace settled::api
