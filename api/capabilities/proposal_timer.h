#pragma once

#include <thread>

#include "api/engine/engine.h"
#include "ledger/rules/operator_rules.h"

namespace settled::api {

// Does what time does to proposals, on a thread of its own and within a second: applies those that
// have cooled off, and closes those that have expired. It stores nothing, so what
// fell due while the server was stopped is done when it starts.
class ProposalTimer {
 public:
  ProposalTimer(Engine& engine, const rules::OperatorRules& operator_rules);

 private:
  void sweep(TenantId tenant);
  void settle(TenantId tenant, Seq proposal);

  Engine& engine_;
  const rules::OperatorRules& operator_rules_;

  std::jthread thread_;
};

}  // namespace settled::api
