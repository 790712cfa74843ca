#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "ledger/rules/operator_rules.h"
#include "projections/view.h"

// The log as a webhook is told it: never a config or a diff.
namespace settled::api {

struct Announcement {
  Seq seq = 0;
  Micros time = 0;
  std::string id;  // The same whenever this webhook is told of this event.
  std::string body;
};

struct Announcements {
  std::deque<Announcement> waiting;  // Oldest first.
  Seq through = 0;                   // The last event that was looked at.
};

// Looks at a bounded number of the events after `after`. Each is judged by the webhook's config of
// its own time, so the answer does not depend on when it is asked for. Requires after < view.seq().
Announcements announcements_after(const projections::View& view,
                                  const rules::OperatorRules& operator_rules,
                                  std::string_view webhook_key, Seq after);

}  // namespace settled::api
