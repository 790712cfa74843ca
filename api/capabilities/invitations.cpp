#include <algorithm>

#include "api/auth/invitation.h"
#include "api/auth/sign_in_policy.h"
#include "api/capabilities/credential_rights.h"
#include "api/capabilities/handlers.h"
#include "ledger/rules/change_control.h"
#include "ledger/rules/members.h"
#include "ledger/rules/time.h"
#include "projections/sign_ins.h"

namespace settled::api {
namespace {

// Whoever makes a link could use it. A first invitation is let off while no rule asks for someone
// else, or no member whom an admin brought in could ever approve that admin's changes.
std::vector<std::string> issuers_of_invitation(const Turn& turn, std::string_view member,
                                               bool resets) {
  const Principal& inviter = turn.call.principal;
  if (member != inviter.caller.member && !resets &&
      !rules::ChangeControl::of(turn.view)->ever_asks_someone_else()) {
    return {};
  }
  std::vector<std::string> issuers = inviter.issuers;
  if (std::ranges::count(issuers, inviter.caller.member) == 0)
    issuers.push_back(inviter.caller.member);
  std::erase(issuers, member);
  return issuers;
}

rules::Decision<Answer> invite_in_turn(Turn& turn) {
  const Call& call = turn.call;
  const rules::Member member =
      rules::find_member_by_email(turn.view, call.text("member")).value_or(rules::Member());
  SETTLED_TRY(check_may_invite(turn.view, call.principal, call.operator_rules, member.id));
  if (member.id.empty()) return std::unexpected(member_not_found());
  if (member.role == Role::disabled) {
    return std::unexpected(rules::Refusal{rules::Category::conflict, "MEMBER_DISABLED",
                                          "This member is disabled.", "Give them a role first."});
  }
  const bool resets = projections::find_password(turn.view, member.id).has_value();
  const Micros expires = turn.now() + SignInPolicy::of(turn.view).invitation_life;
  const IssuedInvitation invitation(turn.view.tenant(), member.id, expires,
                                    issuers_of_invitation(turn, member.id, resets));

  ledger::Change change{.key = invitation.member_key(), .action = Action::act, .risk = Risk::high};
  if (resets) change.effects.emplace_back("resets-password");
  ledger::Event event{
      .type = EventType::sign_in, .step = SignInStep::invited, .changes = {std::move(change)}};
  invitation.attach(event);
  turn.record(std::move(event));
  return Answer{json::compact(json::Object{{"url", invitation.url(call.operator_rules.public_url)},
                                           {"expires", rules::format_time(expires)},
                                           {"seq", turn.next_seq()}})};
}

}  // namespace

rules::Decision<Decide> invite_member(Call& /*call*/, const projections::View& /*view*/) {
  return invite_in_turn;
}

}  // namespace settled::api
