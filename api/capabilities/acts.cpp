#include "api/capabilities/acts.h"

#include <algorithm>

#include "api/capabilities/refresh_catalog.h"

namespace settled::api {
namespace {

using rules::PlannedChange;

// For all acts of one batch together. It counts from the intent, so that waiting for a free thread
// cannot put off the outcome.
constexpr std::chrono::seconds act_time_limit(30);

// A batch between its intent and its outcome.
class ActingBatch {
 public:
  ActingBatch(const Turn& turn, rules::Plan plan, std::vector<rules::ChangeRequest> requests,
              Submission submission)
      : intent_(turn.next_seq()),
        plan_(std::move(plan)),
        requests_(std::move(requests)),
        submission_(std::move(submission)) {
    for (const std::size_t index : plan_.write_order) {
      const PlannedChange& change = plan_.changes[index];
      if (change.action != Action::act) continue;
      acts_.emplace_back(index,
                         prepare_catalog_refresh(turn.view, change, turn.call.operator_rules));
    }
  }

  // In write order, until one fails.
  void run_acts() {
    for (const auto& [index, act] : acts_) {
      PlannedChange& change = plan_.changes[index];
      auto result = act(deadline_);
      if (!result) return change.refuse(std::move(result.error()));
      change.stands = true;
      results_[change.key] = std::move(*result);
    }
  }

  Answer finish(Turn& turn) {
    judge_writes_again(turn);
    rules::Plan outcome;
    for (const std::size_t index : plan_.write_order) {
      outcome.write_order.push_back(outcome.changes.size());
      PlannedChange& change = outcome.changes.emplace_back(std::move(plan_.changes[index]));
      if (change.action == Action::act) change.current = turn.view.find(change.key);
    }

    return conclude(turn, outcome, submission_, intent_, results_);
  }

 private:
  // The sets and deletes that come before any failed act land together or not at all, and the state
  // may have moved on while the acts ran.
  void judge_writes_again(const Turn& turn) {
    std::vector<std::size_t> reached;
    for (const std::size_t index : plan_.write_order) {
      if (plan_.changes[index].refusal) break;
      if (plan_.changes[index].action != Action::act) reached.push_back(index);
    }
    std::ranges::sort(reached);
    std::vector<rules::ChangeRequest> requests;
    requests.reserve(reached.size());
    for (const std::size_t index : reached) requests.push_back(std::move(requests_[index]));

    rules::Plan writes = plan_expected(turn, std::move(requests));
    const bool land = writes.ok();
    for (std::size_t i = 0; i < reached.size(); ++i) {
      writes.changes[i].stands = land;
      plan_.changes[reached[i]] = std::move(writes.changes[i]);
    }
  }

  Seq intent_;
  std::chrono::steady_clock::time_point deadline_ =
      std::chrono::steady_clock::now() + act_time_limit;
  rules::Plan plan_;
  std::vector<rules::ChangeRequest> requests_;
  Submission submission_;
  std::vector<std::pair<std::size_t, PreparedAct>> acts_;
  json::Object results_;
};

}  // namespace

Answer begin_acts(Turn& turn, rules::Plan plan, std::vector<rules::ChangeRequest> requests,
                  Submission submission) {
  Answer meanwhile = refuse(
      {rules::Category::unavailable,
       "OUTCOME_UNKNOWN",
       "This batch is still waiting for an act, or the server stopped during one.",
       "Send the same call again in a minute. If the answer stays the same, none of its sets or "
       "deletes was stored: plan anew, with a new idempotencyKey.",
       {{"intent", turn.next_seq()}}},
      turn.call.trace);
  submission.record(turn, rules::intent_of(plan), meanwhile.body);

  auto batch = std::make_unique<ActingBatch>(turn, std::move(plan), std::move(requests),
                                             std::move(submission));
  turn.errand = [begun = std::move(batch)]() mutable -> Decide {
    begun->run_acts();
    return [ran = std::move(begun)](Turn& next) { return ran->finish(next); };
  };
  return meanwhile;
}

}  // namespace settled::api
