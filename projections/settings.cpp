#include "projections/settings.h"

#include <ranges>
#include <set>

#include "ledger/log/bytes.h"
#include "projections/event_walk.h"

namespace settled::projections {
namespace {

// A row is the revision, then this mark and the baseline if there is one, then the config.
constexpr char baseline_mark = '\0';

std::string_view config_after(const ledger::Event& event, const ledger::Change& change) {
  return change.config == 0 ? "" : event.content(change.config);
}

Seq revision_at(const View& view, std::string_view key, const Row& row) {
  const Seq newest = row ? ledger::load_little<Seq>(*row) : 0;
  return newest <= view.seq() ? newest : view.latest(Table::revisions, key, view.seq());
}

rules::Resource resource_at(const View& view, std::string_view key, const Row& row) {
  if (!row) return {};
  const auto revision = ledger::load_little<Seq>(*row);
  if (revision > view.seq()) {
    return read_revision(view, key, view.latest(Table::revisions, key, view.seq()));
  }
  const std::string_view rest = std::string_view(*row).substr(sizeof revision);
  if (!rest.starts_with(baseline_mark)) return {revision, rest, row};
  return {revision, rest.substr(1 + sizeof(Seq)), row, ledger::load_little<Seq>(rest.substr(1))};
}

// A scan of the rows also meets the keys that are of no interest. Some events name all those that
// are. This follows those events at the pace of the scan's misses, to learn whether reading them is
// the shorter way. So a search costs a small multiple of the cheaper of the two.
class Shortcut {
 public:
  Shortcut(const View& view, Term term, Seq after)
      : view_(view), walk_(view, {{std::move(term)}}), after_(after), next_(view.seq()) {}

  // Takes some more steps. Returns whether all the events are known.
  bool advance(std::size_t steps) {
    for (; steps > 0; --steps) {
      const Seq seq = walk_.latest(next_);
      if (seq <= after_) return true;
      events_.push_back(seq);
      next_ = seq - 1;
    }
    return false;
  }

  // The keys that they altered, as a scan would order and bound them.
  std::set<std::string> keys(std::string_view prefix, std::string_view from) const {
    std::set<std::string> altered;
    for (const Seq seq : events_) {
      const auto record = view_.record(seq);
      if (!record) break;
      for (const ledger::Change& change : record->event().changes) {
        if (change.alters() && change.key.starts_with(prefix) && change.key >= from)
          altered.emplace(change.key);
      }
    }
    return altered;
  }

 private:
  const View& view_;
  EventWalk walk_;
  Seq after_;
  Seq next_;
  std::vector<Seq> events_;
};

enum class Sighting : std::uint8_t { hit, miss, stop };

// Visits setting rows in order, and may leave out those whose keys no event under `term` altered
// after the event `after`.
template <class Visit>
void search_rows(const View& view, std::string_view prefix, std::string_view from, Term term,
                 Seq after, const Visit& visit) {
  constexpr std::size_t stride = 32;
  Shortcut shortcut(view, std::move(term), after);
  std::size_t misses = 0;
  std::string rest;
  view.scan_rows(Table::setting, prefix, from, [&](std::string_view key, const Row& row) {
    const Sighting sighting = visit(key, row);
    if (sighting != Sighting::miss) return sighting == Sighting::hit;
    if (++misses % stride != 0 || !view.is_fully_indexed() || !shortcut.advance(stride))
      return true;
    rest = std::string(key) + '\0';
    return false;
  });
  if (rest.empty()) return;
  for (const std::string& key : shortcut.keys(prefix, rest)) {
    if (visit(key, view.row(Table::setting, key)) == Sighting::stop) return;
  }
}

}  // namespace

void fold_settings(const ledger::Event& event, RowWriter& rows) {
  for (const ledger::Change& change : event.changes) {
    if (!change.alters()) continue;
    const std::string_view config = config_after(event, change);
    std::string row;
    row.reserve(sizeof event.seq + config.size());
    ledger::append_little(row, event.seq);
    if (change.baseline != 0) ledger::append_little(row += baseline_mark, change.baseline);
    row += config;
    rows.put(RowKey(event.tenant, Table::setting, change.key), std::move(row));
    rows.post(RowKey(event.tenant, Table::revisions, change.key), event.seq);
    if (change.action == Action::create)
      rows.post(RowKey(event.tenant, Table::creations, rules::kind_of(change.key)), event.seq);
  }
}

rules::Resource find_setting(const View& view, std::string_view key) {
  return resource_at(view, key, view.row(Table::setting, key));
}

void scan_settings(const View& view, std::string_view prefix, std::string_view from,
                   const rules::State::Visitor& visit) {
  const auto visit_row = [&](std::string_view key, const Row& row) {
    const rules::Resource resource = resource_at(view, key, row);
    if (resource.exists()) return visit(key, resource) ? Sighting::hit : Sighting::stop;
    return resource.revision == 0 && prefix.contains('/') ? Sighting::miss : Sighting::hit;
  };
  search_rows(view, prefix, from, {Table::creations, std::string(rules::kind_of(prefix))}, 0,
              visit_row);
}

void scan_altered_since(const View& view, Seq since, std::string_view prefix, std::string_view from,
                        const rules::State::Visitor& visit) {
  const auto visit_row = [&](std::string_view key, const Row& row) {
    const Seq revision = revision_at(view, key, row);
    if (revision <= since) return Sighting::miss;
    return visit(key, resource_at(view, key, row)) ? Sighting::hit : Sighting::stop;
  };
  search_rows(view, prefix, from, {Table::kind, std::string(rules::kind_of(prefix))}, since,
              visit_row);
}

rules::Resource read_revision(const View& view, std::string_view key, Seq revision) {
  const auto record = revision == 0 ? nullptr : view.record(revision);
  if (!record) return {};
  // As in the fold, the last change that alters the key stands.
  for (const ledger::Change& change : record->event().changes | std::views::reverse) {
    if (change.key == key && change.alters()) {
      return {revision, config_after(record->event(), change), record, change.baseline};
    }
  }
  return {};
}

}  // namespace settled::projections
