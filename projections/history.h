#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "projections/event_walk.h"
#include "projections/store/rows.h"
#include "projections/view.h"

// The index that finds events by key, kind, actor, type, channel, outcome and risk.
//
// Intersecting one list for each filter would cost the lists' length whenever they have little in
// common. So a term holds a whole combination, the terms that occur are listed, and a query is the
// union of those that fit it.
namespace settled::projections {

// An empty member matches every event.
struct EventQuery {
  std::string_view key;
  std::string_view kind;
  std::optional<std::vector<std::string>> actors;  // Ids of members or credentials: any of them.
  std::string_view type;
  std::string_view via;
  std::string_view outcome;
  std::string_view risk;
  bool unapplied_only = false;  // Leaves out the outcome `applied`.
};

std::string_view outcome_of(const ledger::Event& event);  // applied, stopped, held or decided.

void fold_history(const ledger::Event& event, RowWriter& rows);

Filter filter_for(const View& view, const EventQuery& query);

// The terms of the query's events that name a kind, or a key below `prefix`, which passes the test.
// They ignore the query's own key and kind. The second gives up beyond `most` terms.
using NameTest = std::function<bool(std::string_view)>;
Clause terms_of_kinds(const View& view, const EventQuery& query, const NameTest& wanted);
std::optional<Clause> terms_of_keys(const View& view, const EventQuery& query,
                                    std::string_view prefix, const NameTest& wanted,
                                    std::size_t most);

// Every kind that an event has named, deleted ones too. In byte order.
std::vector<std::string> kinds_named(const View& view);

// The ids that an actor's name stands for. An e-mail address stands for every member who ever had
// it, so that someone who has left can be found.
std::vector<std::string> actors_named(const View& view, std::string_view name);

// The newest matching event that is not after `at`; 0 if there is none.
Seq latest_match(const View& view, const Filter& filter, Seq at);

}  // namespace settled::projections
