#pragma once

#include <string>
#include <string_view>

#include "api/capabilities/answer.h"
#include "api/engine/group.h"
#include "projections/sign_ins.h"

// Appends the steps of signing in to the tenant of `view`, unless one of its reads has failed.
namespace settled::api {

class SignInRecorder {
 public:
  SignInRecorder(Group& group, const projections::View& view, const Trace& trace)
      : group_(group), view_(view), trace_(trace) {}

  // Each returns the secret of a new session, for its cookie. `invitation` is an event, or 0.
  std::string sign_in(std::string_view member);
  std::string set_password(std::string_view member, const projections::Password& password,
                           Seq invitation);

  void end(const projections::Session& session, SignInStep step);

  // Records only so many between two sign-ins, so that strangers cannot fill the log.
  void note_failure(std::string_view member);

 private:
  void begin_session(std::string_view member, const ledger::Hash& digest);
  ledger::Actor actor(std::string_view member, std::string_view session) const;
  void append(ledger::Event event);

  Group& group_;
  const projections::View& view_;
  const Trace& trace_;
};

}  // namespace settled::api
