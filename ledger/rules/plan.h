#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/json/diff.h"
#include "ledger/rules/caller.h"
#include "ledger/rules/kind.h"
#include "ledger/rules/refusal.h"
#include "ledger/rules/state.h"

namespace settled::rules {

inline constexpr std::size_t max_config_bytes = 1 << 20;
inline constexpr std::size_t max_config_issues = 20;

struct ChangeRequest {
  std::string kind;
  std::string id;  // Empty for none.
  Op op = Op::set;
  json::Value config;  // For a set: an object.
};

// What one requested change would do, or why it may not.
struct PlannedChange {
  // Adds the effect, if it is not there yet, and raises the risk. `effect` must outlive the plan.
  void raise(std::string_view effect, Risk effect_risk);
  void refuse(Refusal reason);  // The first refusal stands.
  bool alters() const { return !refusal && action != Action::unchanged; }

  // The stored config, parsed on first use; nullptr if nothing is stored.
  const json::Value* before() const;
  const json::Value* after() const { return request.op == Op::set ? &request.config : nullptr; }

  ChangeRequest request;  // Its config with the defaults filled in; its id cleared if a secret.
  std::string key;
  bool key_is_sound = false;  // Whether it may be recorded for ever.
  std::shared_ptr<const Kind> kind;
  const Shape* shape = nullptr;
  std::optional<Resource> current;  // Absent unless the caller may read it.

  std::optional<Refusal> refusal;
  Action action = Action::unchanged;
  std::string config;  // Canonical, for a set.
  std::vector<json::Mark> marks;
  std::vector<std::string_view> effects;
  Risk risk = Risk::low;

  struct Dependent {
    std::string key;
    Seq revision;
  };
  std::vector<Dependent> also_deletes;  // Resources that cannot outlive this one.

  mutable std::optional<json::Value> parsed_before;
};

struct Plan {
  bool ok() const;
  Risk risk() const;

  std::vector<PlannedChange> changes;    // In call order.
  std::vector<std::size_t> write_order;  // Of `changes`: sets by kind, then deletes in reverse.
};

// Judges a batch as a whole: each change sees those written before it, and references must hold
// once all are written. Pure.
Plan plan(const State& state, const Caller& caller, std::vector<ChangeRequest> requests);

// The event that records a plan: all of it applied if it is ok, else its failed and skipped
// changes. Points into the plan.
ledger::Event record_of(const Plan& plan);

inline constexpr std::string_view stale_code = "SETTINGS_STALE";

// The indexes of an event's failed changes, in the order that they are reported: stale ones last,
// since reading again will not mend the others.
std::vector<std::size_t> failures_of(const ledger::Event& event);

// From the config before to the config after, either of which may be absent. Points into both.
json::Diff diff_configs(const json::Value* before, const json::Value* after);

}  // namespace settled::rules
