#include <algorithm>

#include "ledger/check.h"
#include "ledger/json/parse.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/plan.h"

namespace settled::rules {
namespace {

ledger::Change unapplied_change(const PlannedChange& change) {
  constexpr std::array asked{Action::set, Action::remove, Action::act};
  return {.key = change.key_is_sound ? std::string_view(change.key) : "",
          .action = asked.at(std::to_underlying(change.request.op)),
          .outcome = change.refusal ? Outcome::failed : Outcome::skipped,
          .risk = change.risk,
          .effects = change.effects,
          .refusal = change.refusal ? std::string_view(change.refusal->code) : ""};
}

const json::Value* stored_config(const PlannedChange& change) {
  if (!change.current || !change.current->exists()) return nullptr;
  if (!change.parsed_before) change.parsed_before = json::parse_trusted(change.current->config);
  return &*change.parsed_before;
}

void record_applied(const PlannedChange& change, ledger::Event& event) {
  const auto add_config = [&](PartType type, std::string_view config) {
    return config.empty() ? ledger::PartNumber() : event.add_part(type, config);
  };
  const PartType type = change.request.kind == member_kind ? PartType::personal : PartType::config;
  event.changes.push_back(
      {.key = change.key,
       .action = change.action,
       .risk = change.risk,
       .config = add_config(type, change.alters() ? change.config : std::string_view()),
       .previous = change.current ? change.current->revision : 0,
       .baseline = change.baseline,
       .effects = change.effects});
  SETTLED_CHECK(change.sealed.size() == change.new_secrets.size());
  for (const ledger::Sealed& secret : change.sealed) {
    event.add_secret(secret.ciphertext, secret.wrapped_key);
  }
  if (change.alters() && !change.file.empty()) event.add_part(PartType::file, change.file);
  for (const PlannedChange::Implied& implied : change.implied) {
    event.changes.push_back({.key = implied.key,
                             .action = implied.action(),
                             .risk = change.risk,
                             .config = add_config(PartType::config, implied.config),
                             .previous = implied.previous});
  }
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
  implied.clear();
  risk = kind ? kind->base_risk : Risk::low;
}

const json::Value* PlannedChange::before() const {
  return clear_before ? &*clear_before : stored_config(*this);
}

json::Diff PlannedChange::masked_diff() const {
  if (!alters()) return {};
  return diff_configs(stored_config(*this), masked_after ? &*masked_after : after());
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

std::vector<const PlannedChange*> Plan::applied() const {
  const bool whole = ok();
  std::vector<const PlannedChange*> list;
  for (const std::size_t index : write_order) {
    if (whole || changes[index].stands) list.push_back(&changes[index]);
  }
  return list;
}

std::vector<const PlannedChange*> Plan::failed() const {
  std::vector<const PlannedChange*> list;
  for (const bool stale : {false, true}) {
    for (const PlannedChange& change : changes) {
      if (change.refusal && (change.refusal->code == stale_code) == stale) list.push_back(&change);
    }
  }
  return list;
}

ledger::Event record_of(const Plan& plan) {
  ledger::Event event;
  event.changes.reserve(plan.changes.size());
  for (const PlannedChange* change : plan.applied()) record_applied(*change, event);
  if (plan.ok()) return event;
  for (const PlannedChange& change : plan.changes) {
    if (!change.stands) event.changes.push_back(unapplied_change(change));
  }
  return event;
}

ledger::Event intent_of(const Plan& plan) {
  ledger::Event event{.type = EventType::intent};
  for (const PlannedChange* change : plan.applied()) {
    ledger::Change& intended = event.changes.emplace_back(unapplied_change(*change));
    intended.outcome = Outcome::intended;
    intended.previous = change->current.value().revision;
    if (change->action == Action::unchanged) intended.action = Action::unchanged;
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

json::Diff diff_configs(const json::Value* before, const json::Value* after,
                        std::size_t max_entries) {
  static const json::Value empty = json::Object();
  static const json::Value null;
  if (before == nullptr && (after == nullptr || after->is_null())) return {};
  if (after == nullptr) return {.entries = {{.path = "", .before = before, .after = &null}}};
  return json::diff(before != nullptr ? *before : empty, *after, max_entries, is_mask);
}

}  // namespace settled::rules
