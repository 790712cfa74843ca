#include "api/capabilities/undo.h"

#include <algorithm>
#include <ranges>

#include "api/capabilities/visibility.h"
#include "ledger/rules/plan.h"
#include "projections/settings.h"

namespace settled::api {
namespace {

using projections::View;

// One change of a key: its revision, and the one before.
struct UndoStep {
  Seq seq;
  Seq previous;
};

// Undoes changes of one key. A field that is not as a change left it belongs to someone else, and
// stays out of the reach of older changes too.
class KeyUndo {
 public:
  KeyUndo(const View& now, std::string_view key, const UndoRequest& request)
      : now_(now),
        key_(key),
        request_(request),
        current_(projections::find_setting(now, key)),
        wanted_(shown_config(now, key, current_)) {}

  // Requires the newest first.
  void undo(UndoStep step) {
    const Config before = config_in(step.previous);
    const Config after = config_in(step.seq);
    if (!before || !after || !wanted_ || !before->is_object() || !after->is_object()) {
      if (may_undo("", find_field(before, ""), find_field(after, ""), step.seq)) wanted_ = before;
      return;
    }
    for (const auto& [path, was, became] :
         rules::diff_configs(&*before, &*after, SIZE_MAX).entries) {
      if (may_undo(path, was, became, step.seq)) put_field(*wanted_, path, was);
    }
  }

  void add_to(Reversal& reversal) {
    for (const auto& [path, undone] : conflicts_) {
      reversal.conflicts.push_back({std::string(key_), path, later_change(path, undone),
                                    std::string(changed_later_code),
                                    "It was changed again later, and stays as it is."});
    }
    if (!same_field(find_field(wanted_, ""), find_field(config_in(current_.revision), "")))
      reversal.targets.emplace(key_, Reversal::Target{current_, std::move(wanted_)});
  }

 private:
  Config config_in(Seq revision) const {
    if (revision != 0) now_.kept_record(revision);  // Its other keys come later.
    return shown_config(now_, key_, now_.find_revision(key_, revision));
  }

  bool may_undo(const std::string& path, const json::Value* was, const json::Value* became,
                Seq seq) {
    if (request_.overwrite) return true;
    const json::Value* is = find_field(wanted_, path);
    if (same_field(is, became) && has_parent(path) && !touches_others(path)) return true;
    others_.insert(path);
    if (!same_field(is, was)) conflicts_.emplace(path, seq);
    return false;
  }

  bool has_parent(std::string_view path) const {
    if (path.empty()) return true;
    const json::Value* parent = find_field(wanted_, path.substr(0, path.rfind('/')));
    return parent != nullptr && parent->is_object() && !rules::is_mask(*parent);
  }

  bool touches_others(std::string_view path) const {
    const std::string below = std::string(path) + '/';
    const auto next = others_.lower_bound(below);
    if (next != others_.end() && next->starts_with(below)) return true;
    for (; !path.empty(); path = path.substr(0, path.rfind('/'))) {
      if (others_.contains(path)) return true;
    }
    return others_.contains("");
  }

  // The newest event after `undone` that changed the field and is not being undone; 0 if none of
  // the key's latest revisions is.
  Seq later_change(std::string_view path, Seq undone) {
    constexpr std::size_t most_compared = 100;
    if (recent_.empty()) recent_.emplace_back(current_.revision, config_in(current_.revision));
    for (std::size_t i = 0; i < most_compared && recent_[i].first > undone; ++i) {
      const Seq seq = recent_[i].first;
      if (i + 1 == recent_.size()) {
        const Seq previous = now_.latest(projections::Table::revisions, key_, seq - 1);
        recent_.emplace_back(previous, config_in(previous));
      }
      if (!request_.events.contains(seq) &&
          changes_field(recent_[i + 1].second, recent_[i].second, path))
        return seq;
    }
    return 0;
  }

  // An absent field also changes when the object around it goes.
  static bool changes_field(const Config& before, const Config& after, std::string_view path) {
    const std::string_view parent = path.substr(0, path.rfind('/'));
    return !same_field(find_field(before, path), find_field(after, path)) ||
           (find_field(before, parent) == nullptr) != (find_field(after, parent) == nullptr);
  }

  const View& now_;
  std::string_view key_;
  const UndoRequest& request_;
  rules::Resource current_;
  Config wanted_;
  std::set<std::string, std::less<>> others_;   // Paths.
  std::map<std::string, Seq> conflicts_;        // By path: the newest event that is not undone.
  std::vector<std::pair<Seq, Config>> recent_;  // The key's revisions, newest first.
};

// What of one event cannot be undone whatever the settings are now.
void note_leftovers(const View& now, const rules::Caller& caller, const Selection& selection,
                    const ledger::Event& event, bool is_named, std::vector<Conflict>& conflicts) {
  const std::size_t noted = conflicts.size();
  bool has_any = false;
  for (const ledger::Change& change : event.changes) {
    if (change.outcome != Outcome::applied || !selection.has(change.key)) continue;
    has_any = has_any || change.alters();
    if (change.action != Action::act || event.type != EventType::outcome) continue;
    conflicts.push_back({std::string(change.key), "", event.seq, "NOT_REVERTIBLE",
                         "An act reached outside, and cannot be taken back."});
  }
  if (has_any && !selection.is_narrowed() && !sees_whole_event(now, caller, event)) {
    conflicts.push_back({"", "", event.seq, "PARTLY_HIDDEN",
                         "This event also has changes that you may not read. They stay."});
  }
  if (is_named && !has_any && conflicts.size() == noted) {
    conflicts.push_back({"", "", event.seq, "NOTHING_TO_UNDO",
                         "This event altered nothing that you asked for and may read."});
  }
}

}  // namespace

rules::Refusal too_much_to_undo() {
  return {rules::Category::too_large,
          "REVERT_TOO_LARGE",
          "There are too many changes to go through.",
          "Undo a shorter period first, or revert `to` a point.",
          {{"maxUndone", most_undone_changes}}};
}

rules::Decision<Reversal> undo_events(const View& now, const rules::Caller& caller,
                                      const Selection& selection, const UndoRequest& request) {
  Reversal reversal;
  std::map<std::string, std::vector<UndoStep>> steps;
  std::size_t step_count = 0;
  for (const Seq seq : request.events | std::views::reverse) {
    const auto record = now.kept_record(seq);
    if (!record) break;
    note_leftovers(now, caller, selection, record->event(), request.named, reversal.conflicts);
    for (const ledger::Change& change : record->event().changes) {
      if (!change.alters() || !selection.has(change.key)) continue;
      if (++step_count > most_undone_changes) return std::unexpected(too_much_to_undo());
      steps[std::string(change.key)].push_back({seq, change.previous});
    }
  }
  for (const auto& [key, newest_first] : steps) {
    reversal.is_cut_short = reversal.targets.size() > Reversal::most_targets;
    if (reversal.is_cut_short) break;
    KeyUndo undo(now, key, request);
    for (const UndoStep step : newest_first) undo.undo(step);
    undo.add_to(reversal);
  }
  return reversal;
}

}  // namespace settled::api
