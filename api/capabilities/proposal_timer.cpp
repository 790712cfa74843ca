#include "api/capabilities/proposal_timer.h"

#include <tuple>

#include "api/capabilities/carry_out.h"
#include "api/capabilities/guarded.h"
#include "api/engine/tenant_sweeper.h"

namespace settled::api {
namespace {

using projections::ProposalStatus;
using projections::View;

rules::Decision<Answer> nobody_to_answer(Turn& /*turn*/) { return Answer(); }

rules::Decision<Answer> settle_in_turn(Seq seq, Turn& turn) {
  const auto proposal = projections::find_proposal(turn.view, seq);
  if (!proposal || proposal->recorded != ProposalStatus::pending) return Answer();
  const ProposalStatus status = proposal->status(turn.view, turn.now());
  if (status != ProposalStatus::pending) {
    record_decision(turn, *proposal,
                    status == ProposalStatus::stale ? Verdict::stale : Verdict::expire);
  } else if (is_due(turn.view, turn.call.operator_rules, *proposal, turn.now())) {
    carry_out(turn, *proposal, nobody_to_answer);
  }
  return Answer();
}

}  // namespace

ProposalTimer::ProposalTimer(Engine& engine, const rules::OperatorRules& operator_rules)
    : engine_(engine),
      operator_rules_(operator_rules),
      thread_(start_tenant_sweeper(engine, std::chrono::milliseconds(500),
                                   [this](TenantId tenant) { sweep(tenant); })) {}

void ProposalTimer::sweep(TenantId tenant) {
  const View view = engine_.view(tenant);
  const Micros now = wall_time();
  for (const projections::OpenProposal& open : projections::open_proposals(view)) {
    const bool cooled_off = open.not_before != 0 && now >= open.not_before;
    if (open.expires == 0 || (!cooled_off && now < open.expires)) continue;
    const auto proposal = projections::find_proposal(view, open.seq);
    if (proposal && (proposal->status(view, now) != ProposalStatus::pending ||
                     is_due(view, operator_rules_, *proposal, now))) {
      settle(tenant, open.seq);
    }
  }
}

void ProposalTimer::settle(TenantId tenant, Seq proposal) {
  const Call call{.keys = engine_.keys(),
                  .operator_rules = operator_rules_,
                  .principal = {.key = {.tenant = tenant}},
                  .trace = Trace::begin(Channel::server, "")};
  for (Decide decide = std::bind_front(settle_in_turn, proposal); decide;) {
    Errand errand;
    const Result<> stored = engine_.run([&](Group& group) {
      const View view = group.view(tenant);
      Turn turn(call, view, group);
      std::ignore = guarded(view, call.trace.request, [&] { return decide(turn); });
      errand = std::move(turn.errand);
    });
    decide = stored && errand ? errand() : nullptr;
  }
}

}  // namespace settled::api
