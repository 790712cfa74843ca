#include "api/capabilities/field_origins.h"

#include <fmt/core.h>

#include <map>
#include <mutex>

#include "ledger/log/crypto.h"
#include "ledger/rules/catalog.h"
#include "projections/event_walk.h"

namespace settled::api {
namespace {

// A field got a value in the event `first`, and still had it in the revision `last`.
struct SteadyRun {
  Seq first = 0;
  Seq last = 0;
};

// Facts about history, so they never go stale. Safe to use from any thread.
class SteadyRuns {
 public:
  static SteadyRuns& known() {
    static SteadyRuns runs;
    return runs;
  }

  // The field's newest known run that began no later than the revision.
  SteadyRun before(const ledger::Hash& field, Seq revision) {
    const std::scoped_lock lock(mutex_);
    auto found = lasts_.upper_bound({field, revision});
    if (found == lasts_.begin() || (--found)->first.first != field) return {};
    return {found->first.second, found->second};
  }

  void add(const ledger::Hash& field, SteadyRun run) {
    constexpr std::size_t most_runs = 200'000;
    const std::scoped_lock lock(mutex_);
    if (lasts_.size() == most_runs) lasts_.clear();
    Seq& last = lasts_[{field, run.first}];
    last = std::max(last, run.last);
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<ledger::Hash, Seq>, Seq> lasts_;
};

struct TracedField {
  std::size_t index;
  ledger::Hash name;
  SteadyRun known;
};

std::vector<TracedField> start_tracing(const projections::View& now, std::string_view key,
                                       Seq revision, std::span<const Field> fields) {
  // The kind's definition decides what is masked, and so what counts as a change.
  const std::string resource = fmt::format(
      "{} {} {}\n", ledger::origin(now.tenant(), now.profile().epoch),
      now.find(rules::key_of(rules::definition_kind, rules::kind_of(key))).revision, key);
  std::vector<TracedField> traced;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const ledger::Hash name = ledger::sha256({resource + fields[i].path});
    traced.push_back({i, name, SteadyRuns::known().before(name, revision)});
  }
  return traced;
}

}  // namespace

std::vector<FieldOrigin> field_origins(const projections::View& now, std::string_view key,
                                       Seq revision, std::span<const Field> fields,
                                       std::size_t most_compared) {
  constexpr std::size_t shortest_remembered = 4;
  std::vector<FieldOrigin> origins(fields.size());
  std::vector<TracedField> open = start_tracing(now, key, revision, fields);
  projections::EventWalk revisions(now, {{{projections::Table::revisions, std::string(key)}}});
  for (Seq seq = revision, steps = 0; !open.empty(); ++steps) {
    const auto close = [&](const TracedField& field, Seq origin) {
      origins[field.index].seq = origin;
      if (steps >= shortest_remembered && !now.fault())
        SteadyRuns::known().add(field.name, {origin, revision});
      return true;
    };
    std::erase_if(open, [&](const TracedField& field) {
      return seq <= field.known.last && close(field, field.known.first);
    });
    if (open.empty()) break;
    const Seq previous = revisions.latest(seq - 1);
    if (steps == most_compared && previous != 0) {
      for (const TracedField& field : open) origins[field.index] = {seq, true};
      break;
    }
    const Config before = shown_config(now, key, now.find_revision(key, previous));
    std::erase_if(open, [&](const TracedField& field) {
      const auto& [path, value] = fields[field.index];
      return !same_field(find_field(before, path), value) && close(field, seq);
    });
    seq = previous;
  }
  return origins;
}

}  // namespace settled::api
