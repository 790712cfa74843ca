#include "api/console/sign_in_events.h"

#include "api/auth/session.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/members.h"

namespace settled::api {

std::string SignInRecorder::sign_in(std::string_view member) {
  std::string secret = new_token(session_prefix, view_.tenant());
  begin_session(member, ledger::sha256({secret}));
  return secret;
}

std::string SignInRecorder::set_password(std::string_view member,
                                         const projections::Password& password, Seq invitation) {
  std::string secret = new_token(session_prefix, view_.tenant());
  const ledger::Hash digest = ledger::sha256({secret});
  const std::string id = session_id(digest);
  const std::string part = projections::password_part(password);
  ledger::Event event{
      .cause = invitation, .actor = actor(member, id), .step = SignInStep::password_set};
  event.add_part(PartType::credential, part);
  append(std::move(event));
  begin_session(member, digest);
  return secret;
}

void SignInRecorder::end(const projections::Session& session, SignInStep step) {
  append({.actor = actor(session.member, session.id), .step = step});
}

void SignInRecorder::note_failure(std::string_view member) {
  constexpr unsigned most_recorded = 20;
  const unsigned count = projections::recorded_failures(view_, member) + 1;
  if (count > most_recorded) return;
  const std::string key = rules::key_of(rules::member_kind, member);
  const std::string body = projections::failures_part(count);
  ledger::Event event{.step = SignInStep::failed};
  event.changes.push_back(
      {.key = key, .action = Action::act, .outcome = Outcome::failed, .refusal = "SIGN_IN_FAILED"});
  event.add_part(PartType::body, body);
  append(std::move(event));
}

void SignInRecorder::begin_session(std::string_view member, const ledger::Hash& digest) {
  const std::string id = session_id(digest);
  ledger::Event event{.actor = actor(member, id), .step = SignInStep::signed_in};
  event.add_part(PartType::credential, ledger::bytes_of(digest));
  append(std::move(event));
}

ledger::Actor SignInRecorder::actor(std::string_view member, std::string_view session) const {
  return {.member = member, .credential = session, .role = rules::role_of(view_, member)};
}

void SignInRecorder::append(ledger::Event event) {
  if (view_.fault()) return;
  event.type = EventType::sign_in;
  event.tenant = view_.tenant();
  event.request = trace_.request;
  event.via = trace_.via;
  group_.append(std::move(event));
}

}  // namespace settled::api
