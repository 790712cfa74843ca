#pragma once

#include <string>
#include <vector>

#include "projections/tables.h"
#include "projections/view.h"

namespace settled::projections {

struct Term {
  Table table;
  std::string value;
};

// An event matches a filter if, for each of its clauses, it is under one of the clause's terms.
using Clause = std::vector<Term>;
using Filter = std::vector<Clause>;

// The events that match a filter, from the newest back. One clause costs what it finds. Several
// cost as much as the shortest of them, even if they have nothing in common.
class EventWalk {
 public:
  EventWalk(const View& view, Filter filter);

  // The newest that is not after `at`; 0 if there is none. Requires `at` never to rise.
  Seq latest(Seq at);

 private:
  struct List {
    Term term;
    std::vector<Seq> run;  // Rising. What was read of the list and is not yet passed.
    bool ended = false;
  };

  Seq latest_in(List& list, Seq at) const;

  const View& view_;
  std::vector<std::vector<List>> clauses_;
};

}  // namespace settled::projections
