#include "api/capabilities/history_filter.h"

#include <algorithm>
#include <map>

#include "api/capabilities/selection.h"
#include "api/capabilities/visibility.h"
#include "ledger/rules/access.h"
#include "projections/history.h"

namespace settled::api {
namespace {

using projections::Clause;
using projections::EventQuery;
using projections::View;

// The terms of a query's events that a caller may see, so that their page does not cost what is
// hidden from them.
class VisibleTerms {
 public:
  VisibleTerms(const View& now, const rules::Caller& caller, const EventQuery& query)
      : now_(now), caller_(caller), query_(query) {}

  Clause find() {
    std::map<std::string, bool, std::less<>> taken_whole;
    add(projections::terms_of_kinds(now_, query_, [&](std::string_view kind) {
      auto known = taken_whole.find(kind);
      if (known == taken_whole.end()) known = taken_whole.emplace(kind, take_kind(kind)).first;
      return known->second;
    }));
    add_own_attempts();
    return std::move(terms_);
  }

 private:
  bool is_asked_for(std::string_view kind) const {
    return query_.kind.empty() || kind == query_.kind;
  }

  void add(const Clause& more) { terms_.insert(terms_.end(), more.begin(), more.end()); }

  // Returns whether all the kind's terms are needed. If not, adds those of its readable keys.
  bool take_kind(std::string_view kind) {
    constexpr std::size_t most_key_terms = 1000;
    const Sight sight = is_asked_for(kind) ? sight_of(now_, caller_, kind) : Sight::none;
    if (sight != Sight::some) return sight == Sight::all;
    const auto readable = [&](std::string_view key) { return rules::may_read(now_, caller_, key); };
    return std::ranges::any_of(reachable_prefixes(caller_, kind), [&](const std::string& prefix) {
      const auto terms = projections::terms_of_keys(now_, query_, prefix, readable, most_key_terms);
      if (terms) add(*terms);
      return !terms;
    });
  }

  // A caller sees what they sent and was not applied, whatever its keys.
  void add_own_attempts() {
    const auto is_caller = [&](const std::string& actor) {
      return actor == caller_.credential || actor == caller_.member;
    };
    if (query_.actors && std::ranges::none_of(*query_.actors, is_caller)) return;
    EventQuery own = query_;
    own.actors = {caller_.credential};
    own.unapplied_only = true;
    add(projections::terms_of_kinds(now_, own,
                                    [&](std::string_view kind) { return is_asked_for(kind); }));
  }

  const View& now_;
  const rules::Caller& caller_;
  const EventQuery& query_;
  Clause terms_;
};

}  // namespace

rules::Decision<projections::Filter> history_filter(const Call& call, const View& now) {
  const rules::Caller& caller = call.caller();
  EventQuery query{.key = call.text("key"),
                   .kind = call.text("kind"),
                   .type = call.text("type"),
                   .via = call.text("via"),
                   .outcome = call.text("outcome"),
                   .risk = call.text("risk")};
  if (!query.key.empty()) SETTLED_TRY(check_past_key(now, caller, query.key, "/key"));
  if (!query.kind.empty()) SETTLED_TRY(check_past_kind(now, query.kind, "/kind"));
  if (const std::string_view actor = call.text("actor"); !actor.empty())
    query.actors = projections::actors_named(now, actor);

  const bool sees_most = caller.prefixes.empty() && caller.reads_as(Role::admin);
  if (sees_most || !query.key.empty()) return projections::filter_for(now, query);
  return projections::Filter{VisibleTerms(now, caller, query).find()};
}

}  // namespace settled::api
