#include "ledger/rules/plan.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include "ledger/merged_scan.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/judge.h"
#include "ledger/rules/named_checks.h"
#include "ledger/rules/projects.h"
#include "ledger/rules/references.h"

namespace settled::rules {
namespace {

// The stored state with the batch's accepted changes on top, which have the revision 0.
class StagedState final : public State {
 public:
  explicit StagedState(const State& stored) : stored_(stored) {}

  void stage(const PlannedChange& change) { staged_[change.key] = {.config = change.config}; }

  Catalog catalog() const override { return stored_.catalog(); }

  bool runs_deployment() const override { return stored_.runs_deployment(); }

  // The mask of a secret that this batch enters has no `ref` yet.
  std::optional<std::string> unseal(std::string_view key, std::string_view ref) const override {
    return ref.empty() ? std::nullopt : stored_.unseal(key, ref);
  }

  Resource find(std::string_view key) const override {
    const auto found = staged_.find(key);
    return found != staged_.end() ? found->second : stored_.find(key);
  }

  void scan(std::string_view prefix, std::string_view from, const Visitor& visit) const override {
    merged_scan(
        entries_under(staged_, prefix, from),
        [&](const auto& visit_stored) { stored_.scan(prefix, from, visit_stored); },
        [&](std::string_view key, const Resource& each) {
          return !each.exists() || visit(key, each);
        });
  }

 private:
  const State& stored_;
  std::map<std::string_view, Resource> staged_;
};

// Defaults and stored configs can make a batch far larger than the request that asks for it.
class BatchSize {
 public:
  Decision<> check() const {
    constexpr std::size_t max_bytes = 16 << 20;
    constexpr std::size_t max_secrets =
        40'000;  // With one more config's, an event can number them.
    if (bytes_ > max_bytes)
      return refused("The old and new configs of this batch already exceed 16 MiB.",
                     "maxBatchBytes", max_bytes);
    if (secrets_ > max_secrets)
      return refused("This batch already has over 40,000 new secrets.", "maxBatchSecrets",
                     max_secrets);
    return {};
  }

  void add(const PlannedChange& change) {
    bytes_ += change.config.size() + (change.current ? change.current->config.size() : 0) +
              change.secret_bytes;
    secrets_ += change.new_secrets.size();
  }

 private:
  static Decision<> refused(std::string error, std::string_view name, std::size_t limit) {
    return std::unexpected(Refusal{Category::too_large,
                                   "SETTINGS_TOO_LARGE",
                                   std::move(error),
                                   "Move this change to another batch.",
                                   {{name, limit}}});
  }

  std::size_t bytes_ = 0;
  std::size_t secrets_ = 0;
};

// Marks each change whose key an earlier one has.
std::vector<bool> find_repeats(const std::vector<PlannedChange>& changes) {
  std::vector<bool> repeats(changes.size());
  std::unordered_set<std::string_view> seen;
  for (std::size_t i = 0; changes.size() > 1 && i < changes.size(); ++i) {
    repeats[i] = !seen.insert(changes[i].key).second;
  }
  return repeats;
}

// The batch may have deleted a fact since a set of its settings was judged, even one that would
// have changed nothing.
void check_owners_remain(const Batch& batch, std::vector<PlannedChange>& changes) {
  for (PlannedChange& change : changes) {
    if (change.refusal || change.kind->owner.empty()) continue;
    auto known = check_owner_exists(batch.after, change.kind->owner, change.request.id);
    if (!known) change.refuse(std::move(known.error()));
  }
}

void run_batch_checks(const Batch& batch, std::vector<PlannedChange>& changes) {
  std::map<const NamedCheck*, std::vector<PlannedChange*>> by_check;
  for (PlannedChange& change : changes) {
    if (!change.alters() || change.shape->check == nullptr) continue;
    if (change.shape->check->all != nullptr) by_check[change.shape->check].push_back(&change);
  }
  for (const auto& [check, checked] : by_check) check->all(batch, checked);
}

}  // namespace

Plan plan(const State& state, const Caller& caller, std::vector<ChangeRequest> requests,
          const OperatorRules& operator_rules, Purpose purpose) {
  Plan result;
  std::vector<PlannedChange>& changes = result.changes;
  changes.reserve(requests.size());
  for (ChangeRequest& request : requests) {
    std::string key = key_of(request.kind, request.id);
    changes.push_back({.request = std::move(request), .key = std::move(key)});
  }
  const std::vector<bool> repeats = find_repeats(changes);

  StagedState staged(state);
  const Batch batch{.before = state,
                    .after = staged,
                    .caller = caller,
                    .operator_rules = operator_rules,
                    .purpose = purpose};
  BatchSize size;
  const auto write = [&](std::size_t index) {
    PlannedChange& change = changes[index];
    Decision<> decision = identify(staged, change);
    if (decision) decision = size.check();
    if (decision) decision = judge(batch, change);
    size.add(change);
    if (repeats[index]) {
      decision = std::unexpected(Refusal{Category::validation, "SETTINGS_DUPLICATE",
                                         "An earlier change of this call has the same key.",
                                         "Merge the two into one change."});
    }
    if (!decision) change.refuse(std::move(decision.error()));
    if (change.alters()) staged.stage(change);
  };

  // Definitions go first: they decide the order, and the meaning, of all that follows.
  std::vector<std::size_t>& order = result.write_order;
  order.reserve(changes.size());
  std::vector<std::size_t> rest;
  for (std::size_t index = 0; index < changes.size(); ++index) {
    const ChangeRequest& request = changes[index].request;
    (request.kind == definition_kind && request.op == Op::set ? order : rest).push_back(index);
  }
  std::ranges::for_each(order, write);
  if (rest.size() > 1) {
    WriteOrder kinds(staged);
    std::ranges::sort(rest, {}, [&](std::size_t index) {
      const ChangeRequest& request = changes[index].request;
      const int rank = kinds.rank(request.kind);
      return request.op == Op::remove ? std::tuple(1, -rank, index) : std::tuple(0, rank, index);
    });
  }
  std::ranges::for_each(rest, write);
  order.insert(order.end(), rest.begin(), rest.end());

  check_references(batch, changes);
  check_owners_remain(batch, changes);
  run_batch_checks(batch, changes);
  return result;
}

}  // namespace settled::rules
