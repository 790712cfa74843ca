#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/json/diff.h"
#include "ledger/log/keyring.h"
#include "ledger/rules/caller.h"
#include "ledger/rules/kind.h"
#include "ledger/rules/operator_rules.h"
#include "ledger/rules/refusal.h"
#include "ledger/rules/state.h"

namespace settled::rules {

inline constexpr std::size_t max_config_bytes = 1 << 20;
inline constexpr std::size_t max_config_issues = 20;

struct ChangeRequest {
  std::string kind;
  std::string id;  // Empty for none.
  Op op = Op::set;
  json::Value config;  // An object: for a set the config, for an act its args.
  std::string act;
  std::string declared_secret;  // A pointer to a value that is a secret whatever it looks like.
};

// What one requested change would do, or why it may not.
struct PlannedChange {
  // Adds the effect, if it is not there yet, and raises the risk. `effect` must outlive the plan.
  void raise(std::string_view effect, Risk effect_risk);
  void refuse(Refusal reason);  // The first refusal stands.
  bool alters() const { return !refusal && action != Action::unchanged && action != Action::act; }

  // The configs with their secrets in clear, for the rules and never for an answer. nullptr where
  // there is none.
  const json::Value* before() const;
  const json::Value* after() const { return request.op == Op::set ? &request.config : nullptr; }

  json::Diff masked_diff() const;  // Points into this change.

  ChangeRequest request;  // Its config with the defaults filled in; its id cleared if a secret.
  std::string key;
  bool key_is_sound = false;  // Whether it may be recorded for ever.
  std::shared_ptr<const Kind> kind;
  const Shape* shape = nullptr;
  std::optional<Resource> current;  // Absent unless the caller may read it.

  std::optional<Refusal> refusal;
  Action action = Action::unchanged;
  std::string config;  // Canonical and masked, for a set.
  std::vector<json::Mark> marks;
  std::vector<std::string_view> effects;
  Risk risk = Risk::low;

  Seq baseline = 0;     // What its successor is weighed against, unless it is approved.
  bool stands = false;  // Whether it is applied even though an act stopped its batch.

  // A resource that is created or deleted along with this one.
  struct Implied {
    std::string key;
    Seq previous = 0;
    std::string config;  // Empty for a delete.

    Action action() const { return config.empty() ? Action::remove : Action::create; }
  };
  std::vector<Implied> implied;

  struct NewSecret {
    std::string pointer;
    std::string text;  // In clear, as it is to be sealed.
  };
  std::vector<NewSecret> new_secrets;  // Their masks lack a `ref` until they are sealed.
  std::vector<ledger::Sealed> sealed;
  std::size_t secret_bytes = 0;             // Of the stored secrets that were opened.
  std::optional<json::Value> masked_after;  // Only where there are secrets.
  std::optional<json::Value> clear_before;  // Likewise.

  std::string_view file;  // An uploaded file that the config describes.

  mutable std::optional<json::Value> parsed_before;
};

struct Plan {
  bool ok() const;
  Risk risk() const;

  // The changes that are applied, in write order: all of them if the plan is ok.
  std::vector<const PlannedChange*> applied() const;
  // Those that are refused, in the order that they are reported.
  std::vector<const PlannedChange*> failed() const;

  std::vector<PlannedChange> changes;    // In call order.
  std::vector<std::size_t> write_order;  // Of `changes`: sets by kind, then deletes in reverse.
};

enum class Purpose : std::uint8_t { preview, apply };

// Judges a batch as a whole: each change sees those written before it, and references must hold
// once all are written. Pure.
Plan plan(const State& state, const Caller& caller, std::vector<ChangeRequest> requests,
          const OperatorRules& operator_rules, Purpose purpose = Purpose::apply);

// The event that records a plan: its applied changes, then its failed and skipped ones. Requires
// its secrets to be sealed. Points into the plan.
ledger::Event record_of(const Plan& plan);

// The event that announces an ok plan, before its acts are tried or as a proposal. It changes
// nothing.
ledger::Event intent_of(const Plan& plan);

inline constexpr std::string_view stale_code = "SETTINGS_STALE";

// The indexes of an event's failed changes, in the order that they are reported: stale ones last,
// since reading again will not mend the others.
std::vector<std::size_t> failures_of(const ledger::Event& event);

// From one masked config to the next, either of which may be absent. Points into both.
inline constexpr std::size_t usual_diff_entries = 200;
json::Diff diff_configs(const json::Value* before, const json::Value* after,
                        std::size_t max_entries = usual_diff_entries);

}  // namespace settled::rules
