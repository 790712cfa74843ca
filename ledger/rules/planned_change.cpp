#include <algorithm>

#include "ledger/json/parse.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/plan.h"

namespace settled::rules {
namespace {

ledger::Change stopped_change(const PlannedChange& change) {
  return {.key = change.key_is_sound ? std::string_view(change.key) : "",
          .action = change.request.op == Op::remove ? Action::remove : Action::set,
          .outcome = change.refusal ? Outcome::failed : Outcome::skipped,
          .risk = change.risk,
          .effects = change.effects,
          .refusal = change.refusal ? std::string_view(change.refusal->code) : ""};
}

}  // namespace

void PlannedChange::raise(std::string_view effect, Risk effect_risk) {
  if (std::ranges::find(effects, effect) == effects.end()) effects.push_back(effect);
  risk = std::max(risk, effect_risk);
}

void PlannedChange::refuse(Refusal reason) {
  if (refusal) return;
  refusal = std::move(reason);
  effects.clear();
  also_deletes.clear();
  risk = kind ? kind->base_risk : Risk::low;
}

const json::Value* PlannedChange::before() const {
  if (!current || !current->exists()) return nullptr;
  if (!parsed_before) parsed_before = json::parse_trusted(current->config);
  return &*parsed_before;
}

bool Plan::ok() const {
  return std::ranges::none_of(changes,
                              [](const auto& change) { return change.refusal.has_value(); });
}

Risk Plan::risk() const {
  Risk highest = Risk::low;
  for (const PlannedChange& change : changes) highest = std::max(highest, change.risk);
  return highest;
}

ledger::Event record_of(const Plan& plan) {
  ledger::Event event;
  event.changes.reserve(plan.changes.size());
  if (!plan.ok()) {
    for (const PlannedChange& change : plan.changes)
      event.changes.push_back(stopped_change(change));
    return event;
  }
  for (const std::size_t index : plan.write_order) {
    const PlannedChange& change = plan.changes[index];
    for (const auto& [key, revision] : change.also_deletes) {
      event.changes.push_back(
          {.key = key, .action = Action::remove, .risk = change.risk, .previous = revision});
    }
    const bool stores = change.alters() && change.request.op == Op::set;
    const PartType type =
        change.request.kind == member_kind ? PartType::personal : PartType::config;
    event.changes.push_back(
        {.key = change.key,
         .action = change.action,
         .risk = change.risk,
         .config = stores ? event.add_part(type, change.config) : ledger::PartNumber(),
         .previous = change.current ? change.current->revision : 0,
         .effects = change.effects});
  }
  return event;
}

std::vector<std::size_t> failures_of(const ledger::Event& event) {
  std::vector<std::size_t> failures;
  for (std::size_t i = 0; i < event.changes.size(); ++i) {
    if (event.changes[i].outcome == Outcome::failed) failures.push_back(i);
  }
  std::ranges::sort(failures, {}, [&](std::size_t index) {
    return std::pair(event.changes[index].refusal == stale_code, index);
  });
  return failures;
}

json::Diff diff_configs(const json::Value* before, const json::Value* after) {
  constexpr std::size_t max_entries = 200;
  static const json::Value empty = json::Object();
  static const json::Value null;
  if (before == nullptr && after == nullptr) return {};
  if (after == nullptr) return {.entries = {{.path = "", .before = before, .after = &null}}};
  return json::diff(before != nullptr ? *before : empty, *after, max_entries);
}

}  // namespace settled::rules
