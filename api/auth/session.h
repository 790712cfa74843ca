#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "api/auth/access_key.h"
#include "ledger/rules/refusal.h"
#include "projections/sign_ins.h"

// What the log says of a member's way into the console. Idleness is not in the log.
namespace settled::api {

// The credential id of the session whose cookie has this digest.
std::string session_id(const ledger::Hash& digest);

// Whether the member has the address that they had after event `seq`.
bool keeps_address_of(const projections::View& view, std::string_view member, Seq seq);

// The password that lets the member in. A disabled member has none. Nor has one whose address
// someone else has changed: a sign-in must not pass to another name without its holder noticing.
std::optional<projections::Password> usable_password(const projections::View& view,
                                                     std::string_view member);

// The password on which the session rests, unless that was replaced or its member shut out since.
std::optional<projections::Password> password_behind(const projections::View& view,
                                                     const projections::Session& session);

bool is_past_its_life(const projections::View& view, const projections::Session& session,
                      Micros now);

// What a session may do: all that its member may.
Grant session_grant(std::string_view member);

rules::Refusal missing_session();
rules::Refusal session_ended();

}  // namespace settled::api
