#include "api/auth/session.h"

#include "api/auth/sign_in_policy.h"
#include "ledger/rules/members.h"

namespace settled::api {

using projections::Milestone;
using projections::View;

std::string session_id(const ledger::Hash& digest) {
  return "s-" + ledger::to_hex(ledger::bytes_of(digest).substr(0, 8));
}

bool keeps_address_of(const View& view, std::string_view member, Seq seq) {
  const auto now = rules::find_member(view, member);
  const auto then = rules::find_member(View(view, seq), member);
  return now && then && rules::comparable_email(now->email) == rules::comparable_email(then->email);
}

std::optional<projections::Password> usable_password(const View& view, std::string_view member) {
  const Seq own_change = projections::last_milestone(view, Milestone::own_change, member);
  // The milestone may be newer than the view, and then says nothing against it.
  if (rules::role_of(view, member) == Role::disabled ||
      !keeps_address_of(view, member, std::min(own_change, view.seq()))) {
    return std::nullopt;
  }
  return projections::find_password(view, member);
}

std::optional<projections::Password> password_behind(const View& view,
                                                     const projections::Session& session) {
  auto password = usable_password(view, session.member);
  if (!password || password->seq > session.seq ||
      projections::last_milestone(view, Milestone::shut_out, session.member) > session.seq) {
    return std::nullopt;
  }
  return password;
}

bool is_past_its_life(const View& view, const projections::Session& session, Micros now) {
  return now - session.began > SignInPolicy::of(view).session_life;
}

Grant session_grant(std::string_view member) {
  return {.credential_class = CredentialClass::person,
          .member = std::string(member),
          .scopes = Scopes::default_for(CredentialClass::person)};
}

rules::Refusal missing_session() {
  return {rules::Category::authentication, "UNAUTHENTICATED", "You are not signed in.", "Sign in."};
}

rules::Refusal session_ended() {
  return {rules::Category::authentication, "SESSION_ENDED", "This session has ended.",
          "Sign in again."};
}

}  // namespace settled::api
