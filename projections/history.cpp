#include "projections/history.h"

#include <algorithm>
#include <array>
#include <limits>

#include "ledger/json/parse.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/members.h"
#include "projections/proposals.h"

// A term is a subject, a line feed, the event's facets, and a detail:
//
//   by_facets   nothing                   nothing
//   by_kind     a kind                    nothing
//   by_actor    a member or a credential  a kind, or nothing for an event without changes
//   by_key      a key                     the member, a line feed, and the credential
namespace settled::projections {
namespace {

constexpr auto outcome_words = words("applied", "stopped", "held", "decided", "");

// What every event has one value of, each as a letter.
struct Facets {
  static constexpr std::size_t size = 5;
  static constexpr int breaks_glass = 1;
  static constexpr int several_kinds = 2;

  static std::array<char, size> of(const ledger::Event& event, bool has_several_kinds) {
    const auto* const outcome =
        std::ranges::find(outcome_words, event.type == EventType::intent ? "" : outcome_of(event));
    const auto letter = [](auto value) { return static_cast<char>('a' + static_cast<int>(value)); };
    return {
        letter(event.type), letter(event.via), letter(outcome - outcome_words.begin()),
        letter(event.risk()),
        letter((event.break_glass ? breaks_glass : 0) | (has_several_kinds ? several_kinds : 0))};
  }

  bool has(int flag) const { return ((letters.at(4) - 'a') & flag) != 0; }

  bool fit(const EventQuery& query) const {
    const auto fits = [&](std::size_t place, const auto& all_words, std::string_view wanted) {
      return wanted.empty() || all_words.at(letters.at(place) - 'a') == wanted;
    };
    return (query.type == break_glass_term ? has(breaks_glass)
                                           : fits(0, names<EventType>, query.type)) &&
           fits(1, names<Channel>, query.via) && fits(2, outcome_words, query.outcome) &&
           fits(3, names<Risk>, query.risk) &&
           !(query.unapplied_only && fits(2, outcome_words, "applied"));
  }

  std::string_view letters;
};

struct TermParts {
  explicit TermParts(std::string_view term)
      : subject(term.substr(0, term.find('\n'))),
        facets{term.substr(subject.size() + 1, Facets::size)},
        detail(term.substr(subject.size() + 1 + Facets::size)) {}

  std::string_view subject;
  Facets facets;
  std::string_view detail;
};

// Adds the terms below `prefix` that fit the query's facets and pass the test. Returns false if
// there are more than `most` to look at.
template <class Test>
bool collect_terms(const View& view, Table table, std::string_view prefix, const EventQuery& query,
                   const Test& wanted, Clause& clause,
                   std::size_t most = std::numeric_limits<std::size_t>::max()) {
  std::size_t seen = 0;
  view.scan_rows(table, prefix, prefix, [&](std::string_view term, const Row& /*empty*/) {
    if (const TermParts parts(term); parts.facets.fit(query) && wanted(parts))
      clause.push_back({table, std::string(term)});
    return ++seen <= most;
  });
  return seen <= most;
}

bool is_by_wanted_actor(const EventQuery& query, const TermParts& key_term) {
  const std::size_t end = key_term.detail.find('\n');
  return !query.actors || std::ranges::any_of(*query.actors, [&](const std::string& actor) {
    return actor == key_term.detail.substr(0, end) || actor == key_term.detail.substr(end + 1);
  });
}

bool asks_for_facets(const EventQuery& query) {
  return !(query.type.empty() && query.via.empty() && query.outcome.empty() &&
           query.risk.empty()) ||
         query.unapplied_only;
}

Filter filter_with_key(const View& view, const EventQuery& query) {
  const std::string key(query.key);
  const bool has_other_kind = !query.kind.empty() && query.kind != rules::kind_of(key);
  if (!has_other_kind && !query.actors && !asks_for_facets(query))
    return {{{Table::revisions, key}, {Table::mentions, key}}};
  Filter filter(1);
  const auto wanted = [&](const TermParts& parts) {
    return parts.subject == key && is_by_wanted_actor(query, parts) &&
           (!has_other_kind || parts.facets.has(Facets::several_kinds));
  };
  collect_terms(view, Table::by_key, key + '\n', query, wanted, filter[0]);
  if (has_other_kind) filter.push_back({{Table::kind, std::string(query.kind)}});
  return filter;
}

void fold_email(const ledger::Event& event, const ledger::Change& change, RowWriter& rows) {
  if (change.config == 0 || rules::kind_of(change.key) != rules::member_kind) return;
  const auto member = json::parse(event.content(change.config));
  if (!member) return;  // It was erased.
  const std::string email = rules::comparable_email(json::text(*member, "email"));
  rows.put(RowKey(event.tenant, Table::member_email,
                  email + '\n' + std::string(rules::id_of(change.key))),
           "");
}

}  // namespace

std::string_view outcome_of(const ledger::Event& event) {
  if (event.type == EventType::proposal) return "held";
  if (event.type == EventType::decision) return "decided";
  return event.stopped() || event.step == SignInStep::failed ? "stopped" : "applied";
}

void fold_history(const ledger::Event& event, RowWriter& rows) {
  boost::container::small_vector<std::string_view, 4> kinds;
  for (const ledger::Change& change : event.changes) {
    const std::string_view kind = rules::kind_of(change.key);
    if (std::ranges::find(kinds, kind) == kinds.end()) kinds.push_back(kind);
  }
  const auto letters = Facets::of(event, kinds.size() > 1);
  const std::string_view facets(letters.data(), letters.size());
  const std::string_view member = event.actor.foreign_tenant ? "" : event.actor.member;
  const std::string_view credential = event.actor.foreign_tenant ? "" : event.actor.credential;
  const auto post = [&](Table table, std::initializer_list<std::string_view> pieces) {
    rows.post_listed(RowKey(event.tenant, table, pieces), event.seq);
  };

  if (event.type != EventType::batch)
    rows.post(RowKey(event.tenant, Table::type, name_of(event.type)), event.seq);
  post(Table::by_facets, {"\n", facets});
  if (kinds.empty()) kinds.emplace_back();
  for (const std::string_view kind : kinds) {
    for (const std::string_view actor : {member, credential}) {
      if (!actor.empty()) post(Table::by_actor, {actor, "\n", facets, kind});
    }
    if (kind.empty()) continue;
    rows.post(RowKey(event.tenant, Table::kind, kind), event.seq);
    post(Table::by_kind, {kind, "\n", facets});
  }
  for (const ledger::Change& change : event.changes) {
    if (change.key.empty()) continue;
    post(Table::by_key, {change.key, "\n", facets, member, "\n", credential});
    // The rest are under `revisions`.
    if (!change.alters()) rows.post(RowKey(event.tenant, Table::mentions, change.key), event.seq);
    fold_email(event, change, rows);
  }
}

Filter filter_for(const View& view, const EventQuery& query) {
  if (!query.key.empty()) return filter_with_key(view, query);
  if (query.actors) {
    return {terms_of_kinds(view, query, [&](std::string_view kind) {
      return query.kind.empty() || kind == query.kind;
    })};
  }
  const std::string kind(query.kind);
  if (!asks_for_facets(query)) return kind.empty() ? Filter() : Filter{{{Table::kind, kind}}};
  Filter filter(1);
  collect_terms(
      view, kind.empty() ? Table::by_facets : Table::by_kind, kind + '\n', query,
      [&](const TermParts& parts) { return parts.subject == kind; }, filter[0]);
  return filter;
}

Clause terms_of_kinds(const View& view, const EventQuery& query, const NameTest& wanted) {
  Clause clause;
  if (!query.actors) {
    collect_terms(
        view, Table::by_kind, "", query,
        [&](const TermParts& parts) { return wanted(parts.subject); }, clause);
    return clause;
  }
  for (const std::string& actor : *query.actors) {
    collect_terms(
        view, Table::by_actor, actor + '\n', query,
        [&](const TermParts& parts) { return parts.subject == actor && wanted(parts.detail); },
        clause);
  }
  return clause;
}

std::optional<Clause> terms_of_keys(const View& view, const EventQuery& query,
                                    std::string_view prefix, const NameTest& wanted,
                                    std::size_t most) {
  Clause clause;
  const auto test = [&](const TermParts& parts) {
    return is_by_wanted_actor(query, parts) && wanted(parts.subject);
  };
  if (!collect_terms(view, Table::by_key, prefix, query, test, clause, most)) return std::nullopt;
  return clause;
}

std::vector<std::string> kinds_named(const View& view) {
  std::vector<std::string> kinds;
  view.scan_rows(Table::by_kind, "", "", [&](std::string_view term, const Row& /*empty*/) {
    const std::string_view kind = TermParts(term).subject;
    if (kinds.empty() || kinds.back() != kind) kinds.emplace_back(kind);
    return true;
  });
  return kinds;
}

std::vector<std::string> actors_named(const View& view, std::string_view name) {
  if (!name.contains('@')) return {std::string(name)};
  const std::string prefix = rules::comparable_email(name) + '\n';
  std::vector<std::string> ids;
  view.scan_rows(Table::member_email, prefix, prefix, [&](std::string_view key, const Row&) {
    ids.emplace_back(key.substr(prefix.size()));
    return true;
  });
  return ids;
}

Seq latest_match(const View& view, const Filter& filter, Seq at) {
  return EventWalk(view, filter).latest(at);
}

}  // namespace settled::projections
