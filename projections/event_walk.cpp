#include "projections/event_walk.h"

#include <algorithm>

namespace settled::projections {

EventWalk::EventWalk(const View& view, Filter filter) : view_(view) {
  for (Clause& clause : filter) {
    std::vector<List>& lists = clauses_.emplace_back();
    for (Term& term : clause) lists.push_back({.term = std::move(term)});
  }
}

Seq EventWalk::latest(Seq at) {
  // Each clause in turn lowers the candidate, until all have agreed on it.
  for (std::size_t agreed = 0, next = 0; agreed < clauses_.size() && at > 0; ++next) {
    Seq found = 0;
    for (List& list : clauses_[next % clauses_.size()])
      found = std::max(found, latest_in(list, at));
    agreed = found == at ? agreed + 1 : 1;
    at = found;
  }
  return at;
}

Seq EventWalk::latest_in(List& list, Seq at) const {
  while (!list.run.empty() && list.run.back() > at) list.run.pop_back();
  if (list.run.empty() && !list.ended) {
    list.run = view_.latest_run(list.term.table, list.term.value, at);
    list.ended = list.run.empty();
  }
  return list.ended ? 0 : list.run.back();
}

}  // namespace settled::projections
