#include "ledger/rules/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include "ledger/merged_scan.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/config_checks.h"
#include "ledger/rules/named_checks.h"
#include "ledger/rules/references.h"

namespace settled::rules {
namespace {

// The stored state with the batch's accepted changes on top.
class StagedState final : public State {
 public:
  explicit StagedState(const State& stored) : stored_(stored) {}

  void stage(const PlannedChange& change) { staged_[change.key] = {.config = change.config}; }

  Catalog catalog() const override { return stored_.catalog(); }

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

Decision<> identify(const State& state, PlannedChange& change) {
  ChangeRequest& request = change.request;
  change.kind = find_kind(state, request.kind);
  if (const auto label = secret_in_text(request.id)) {
    request.id.clear();
    change.key = request.kind;
    return std::unexpected(secret_refused({{SecretPlace{"/id", std::string(*label)}}}, ""));
  }
  if (!change.kind) return std::unexpected(kind_unavailable());
  const auto shape = change.kind->shape_of(request.id);
  SETTLED_TRY(shape);
  change.shape = *shape;
  change.key_is_sound = true;
  return {};
}

// Defaults and stored configs can make a batch far larger than the request that asks for it.
Decision<> check_batch_size(std::size_t bytes_so_far) {
  constexpr std::size_t max_batch_bytes = 16 << 20;
  if (bytes_so_far <= max_batch_bytes) return {};
  return std::unexpected(Refusal{Category::too_large,
                                 "SETTINGS_TOO_LARGE",
                                 "The old and new configs of this batch already exceed 16 MiB.",
                                 "Move this change to another batch.",
                                 {{"maxBatchBytes", max_batch_bytes}}});
}

Decision<> judge(const Batch& batch, std::size_t bytes_so_far, PlannedChange& change) {
  SETTLED_TRY(identify(batch.after, change));
  SETTLED_TRY(check_batch_size(bytes_so_far));
  const Kind& kind = *change.kind;
  const bool sets = change.request.op == Op::set;
  if (!kind.takes(change.request.op) && !batch.caller.is_trusted()) {
    return std::unexpected(kind_unavailable());
  }

  std::vector<json::Issue> issues;
  if (sets) {
    auto validation = normalise_config(kind, *change.shape, change.request.config, change.config);
    SETTLED_TRY(validation);
    issues = std::move(validation->issues);
    change.marks = std::move(validation->marks);
  }

  const Decision<> readable = kind.check_read(batch.caller, change.key, *change.shape);
  const Decision<> writable = kind.check_write(batch.caller);
  if (readable) change.current = batch.before.find(change.key);
  // No role would help an agent with a people-only kind, so that is what it is told.
  if (!readable) return kind.people_only && !writable ? writable : readable;
  const bool schema_comes_first = kind.ids == IdForm::policy;
  if (!writable && (issues.empty() || !schema_comes_first)) return writable;
  if (!issues.empty()) return std::unexpected(invalid_config(issues));

  const Resource& current = *change.current;
  if (current.config == change.config) return {};
  const Action setting = current.exists() ? Action::update : Action::create;
  change.action = sets ? setting : Action::remove;
  change.risk = kind.base_risk;
  for (const EffectRule& rule : change.shape->effects) {
    if (rule.when.holds(change.before(), change.after())) change.raise(rule.effect, rule.risk);
  }
  const NamedCheck* check = change.shape->check;
  return check != nullptr && check->each != nullptr ? check->each(batch, change) : Decision<>();
}

// Marks each change whose key an earlier one has.
std::vector<bool> find_repeats(const std::vector<PlannedChange>& changes) {
  std::vector<bool> repeats(changes.size());
  std::unordered_set<std::string_view> seen;
  for (std::size_t i = 0; changes.size() > 1 && i < changes.size(); ++i) {
    repeats[i] = !seen.insert(changes[i].key).second;
  }
  return repeats;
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

Plan plan(const State& state, const Caller& caller, std::vector<ChangeRequest> requests) {
  Plan result;
  std::vector<PlannedChange>& changes = result.changes;
  changes.reserve(requests.size());
  for (ChangeRequest& request : requests) {
    std::string key = key_of(request.kind, request.id);
    changes.push_back({.request = std::move(request), .key = std::move(key)});
  }
  const std::vector<bool> repeats = find_repeats(changes);

  StagedState staged(state);
  const Batch batch{.before = state, .after = staged, .caller = caller};
  std::size_t bytes = 0;
  const auto write = [&](std::size_t index) {
    PlannedChange& change = changes[index];
    Decision<> decision = judge(batch, bytes, change);
    bytes += change.config.size() + (change.current ? change.current->config.size() : 0);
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
  run_batch_checks(batch, changes);
  return result;
}

}  // namespace settled::rules
