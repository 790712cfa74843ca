#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/json/value.h"
#include "ledger/log/crypto.h"
#include "projections/store/rows.h"
#include "projections/view.h"

// Members' invitations, passwords and sessions. The rows are always the newest: they answer for
// now, whichever event the view is of. Each `*_part` is the content that the fold reads.
namespace settled::projections {

void fold_sign_ins(const ledger::Event& event, RowWriter& rows);

// A member has at most one. It is the `credential` part of a change to the member.
struct Invitation {
  ledger::Hash digest{};
  Micros expires = 0;
  std::vector<std::string> issuers;
  // From the event.
  std::string member;
  Seq seq = 0;
};
std::string invitation_part(const Invitation& invitation);
std::optional<Invitation> find_invitation(const View& view, const ledger::Hash& digest);

struct Password {
  json::Value scrypt;
  std::vector<std::string> issuers;
  Seq seq = 0;  // From the event.
};
std::string password_part(const Password& password);
std::optional<Password> find_password(const View& view, std::string_view member);

// One whose end has not been recorded. It may be over all the same.
struct Session {
  std::string id;
  ledger::Hash digest{};
  std::string member;
  Seq seq = 0;
  Micros began = 0;
};
std::optional<Session> find_session(const View& view, std::string_view id);
std::vector<Session> list_sessions(const View& view);

// The last event of each sort in a member's life; 0 if there is none.
enum class Milestone : char {
  own_change = 'o',  // They set a password, or changed their own resource.
  shut_out = 's',    // They were disabled or deleted.
  deletion = 'd',
};
Seq last_milestone(const View& view, Milestone milestone, std::string_view member);

// The failed attempts that were recorded since the member last signed in.
std::string failures_part(unsigned count);
unsigned recorded_failures(const View& view, std::string_view member);

}  // namespace settled::projections
