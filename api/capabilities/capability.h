#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "api/auth/principal.h"
#include "api/capabilities/answer.h"
#include "api/engine/group.h"
#include "ledger/log/keyring.h"
#include "ledger/rules/operator_rules.h"

namespace settled::api {

// The authority under which a held call is made again.
struct Approval {
  Seq proposal = 0;
  ledger::Hash plan{};  // A keyed digest of what was approved.
  std::vector<std::string> approvers;
};

// One call whose key, scope, budget and argument schema have been checked.
struct Call {
  const ledger::Keyring& keys;
  const rules::OperatorRules& operator_rules;
  std::string_view capability;
  Principal principal;
  Trace trace;
  json::Value arguments;
  std::optional<Approval> approval;

  const rules::Caller& caller() const { return principal.caller; }
  std::string_view text(std::string_view name) const { return json::text(arguments, name); }
};

class Turn;

// The part of a change that runs in the commit loop.
using Decide = std::move_only_function<rules::Decision<Answer>(Turn&)>;

// Work outside the loop, which may wait on a network, and what to decide once it is done.
using Errand = std::move_only_function<Decide()>;

// A change's turn in the commit loop. `call` has been authenticated again against `view`.
class Turn {
 public:
  Turn(const Call& made, const projections::View& seen, Group& group)
      : call(made), view(seen), group_(group) {}

  Seq next_seq() const { return view.seq() + 1; }
  Micros now() const { return group_.now(); }

  // The tenant with the events of this turn too. Its faults count as those of `view`.
  projections::View latest() const { return {view, group_.size(view.tenant())}; }

  // Appends the event to the caller's tenant as the caller's. Does nothing if a read has failed,
  // and the caller is then told so in place of the answer.
  void record(ledger::Event event);

  Group& group() { return group_; }  // For what spans tenants.

  const Call& call;
  const projections::View& view;

  // If set, it runs once this turn's events are durable, and the next turn's answer is the call's.
  Errand errand;

 private:
  Group& group_;
};

// A read answers with the text of a JSON object.
using ReadHandler = rules::Decision<std::string> (*)(const Call&, const projections::View&);

// A change first does all that it can outside the commit loop, and returns the rest.

using ChangeHandler = rules::Decision<Decide> (*)(Call&, const projections::View&);

enum class Callers : std::uint8_t { anyone, no_agents, people };

struct Capability {
  std::string_view name;
  Scope scope;
  Callers callers;
  std::variant<ReadHandler, ChangeHandler> handler;

  bool reads() const { return std::holds_alternative<ReadHandler>(handler); }

  // From schemas/: {title, description, input, output, meta?}.
  const json::Value& contract() const;
  const json::Schema& input() const;
};

// Dispatch, access checks, MCP's tool list and OpenAPI all read this one table.
std::span<const Capability> capabilities();
const Capability* find_capability(std::string_view name);

}  // namespace settled::api
