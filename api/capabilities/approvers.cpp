#include "api/capabilities/approvers.h"

#include <algorithm>

#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/change_control.h"

namespace settled::api {
namespace {

using rules::Category;
using rules::Decision;

bool counts_as(const ledger::Actor& actor, std::string_view member) {
  return actor.member == member || std::ranges::count(actor.issuers, member) > 0;
}

bool could_be_one_person(const ledger::Actor& one, const ledger::Actor& other) {
  return counts_as(other, one.member) ||
         std::ranges::any_of(one.issuers, std::bind_front(counts_as, other));
}

rules::Refusal self_approval(const ledger::Actor& approver, const ledger::Actor& proposer) {
  rules::Refusal refusal{
      Category::permission, "SELF_APPROVAL", "This needs someone other than whose change it is.",
      "It takes another member, with a sign-in or a key that is independent of theirs."};
  if (approver.member == proposer.member) return refusal;
  refusal.error =
      counts_as(approver, proposer.member)
          ? "This needs someone else, and your credential came from the member whose change it is."
          : "This needs someone else. It was proposed with a credential that you, or whoever made "
            "yours, made for its author while such a rule was in force.";
  return refusal;
}

}  // namespace

Decision<> check_may_decide(const projections::View& view, const Principal& person,
                            const rules::OperatorRules& operator_rules,
                            const ledger::Event& proposal) {
  const rules::Caller& caller = person.caller;
  const auto could_make = [&](const ledger::Change& change) {
    if (change.action == Action::unchanged) return true;
    const auto kind = rules::find_kind(view, rules::kind_of(change.key));
    if (!kind) return caller.reaches(change.key) && caller.writes_as(Role::admin);
    // Whoever may work on a task may ask for a change to it, but agreeing to one is for editors.
    return rules::check_read(view, caller, *kind, change.key) &&
           rules::check_write(view, caller, *kind, operator_rules) &&
           (kind->owner.empty() || caller.writes_as(Role::editor) ||
            caller.member == proposal.actor.member);
  };
  if (caller.credential_class == CredentialClass::person &&
      person.scopes.has(Scope::settings_write) && caller.writes_as(Role::member) &&
      std::ranges::all_of(proposal.changes, could_make)) {
    return {};
  }
  return std::unexpected(
      rules::Refusal{Category::permission, "FORBIDDEN", "You may not decide this proposal.",
                     "It takes a person whose role and key allow every change in it."});
}

Decision<> check_may_approve(const Call& call, const projections::View& view,
                             const projections::Proposal& proposal, Micros now) {
  const ledger::Event& event = proposal.event();
  SETTLED_TRY(check_may_decide(view, call.principal, call.operator_rules, event));
  const ledger::Actor actor = call.principal.as_approver();
  if ((event.break_glass || event.hold.value().someone_else) &&
      could_be_one_person(actor, event.actor)) {
    return std::unexpected(self_approval(actor, event.actor));
  }
  for (const ledger::Event* earlier :
       standing_approvals(view, call.operator_rules, proposal, now)) {
    if (!could_be_one_person(actor, earlier->actor)) continue;
    return std::unexpected(rules::Refusal{
        Category::conflict, "ALREADY_APPROVED",
        actor.member == earlier->actor.member
            ? "You have approved this already."
            : "Your credential and an earlier approver's passed through one member's hands.",
        "A further approval takes another member, with a sign-in or a key of their own."});
  }
  return {};
}

std::vector<const ledger::Event*> standing_approvals(const projections::View& view,
                                                     const rules::OperatorRules& operator_rules,
                                                     const projections::Proposal& proposal,
                                                     Micros now) {
  std::vector<const ledger::Event*> standing;
  for (const auto& record : proposal.decisions) {
    const ledger::Event& decision = record->event();
    if (decision.verdict != Verdict::approve) continue;
    const auto approver = principal_of_past_call(view, decision, now);
    if (approver && check_may_decide(view, *approver, operator_rules, proposal.event()))
      standing.push_back(&decision);
  }
  return standing;
}

}  // namespace settled::api
