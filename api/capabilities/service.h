#pragma once

#include <string_view>

#include "api/auth/budget.h"
#include "api/capabilities/capability.h"
#include "api/capabilities/proposal_timer.h"
#include "api/capabilities/read_settings.h"
#include "api/capabilities/webhook_dispatcher.h"
#include "api/engine/engine.h"
#include "api/engine/errands.h"

namespace settled::api {

// The way in for every transport. Safe to use from any thread.
class Service {
 public:
  explicit Service(Engine& engine, rules::OperatorRules operator_rules = {})
      : engine_(engine), operator_rules_(std::move(operator_rules)) {}
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();  // Lets every call that has begun come to its outcome.

  // Starts the work that no call asks for. Once, and before any call, since only then is the port
  // known that links lead to.
  void start(std::string public_url);

  // Who holds `key`. A transport asks before it reads a request's body.
  rules::Decision<Principal> admit(std::string_view key, Channel via) const;

  // Counts one request against an agent's budget. A transport does so for each message.
  rules::Decision<> count_request(const Principal& principal);

  // Replies exactly once: a read before this returns, a change later, on the commit loop's thread.
  void call(const Capability& capability, Principal principal, Trace trace, json::Value arguments,
            Reply reply);

  // get_settings for one key, for transports that address resources by URL.
  rules::Decision<OneSetting> read_one(const Principal& principal, const Trace& trace,
                                       std::string_view key, std::string_view at) const;

  bool takes_writes() const { return engine_.takes_writes(); }
  const rules::OperatorRules& operator_rules() const { return operator_rules_; }
  Engine& engine() const { return engine_; }

 private:
  rules::Decision<> check(const Capability& capability, Call& call, const projections::View& view);

  Engine& engine_;
  rules::OperatorRules operator_rules_;
  Budget budget_;
  std::optional<Errands> errands_{std::in_place};
  std::optional<ProposalTimer> timer_;
  std::optional<WebhookDispatcher> webhooks_;
};

rules::Refusal insufficient_scope(std::string_view tool, Scope needed);

// One line for each change and each refusal; reads that succeed are at the debug level.
void log_refusal(const Trace& trace, std::string_view what, std::string_view code);

}  // namespace settled::api
