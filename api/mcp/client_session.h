#pragma once

#include <string>
#include <string_view>

#include "api/auth/principal.h"

// A legacy client declares its capabilities once, in `initialize`. The one that matters here comes
// back with each request as a signed Mcp-Session-Id, so the server stores nothing.
namespace settled::api {

bool declares_url_elicitation(const json::Value* client_capabilities);

std::string issue_elicitation_session(const ledger::Keyring& keys, const Principal& principal);

// Whether this deployment issued the id to this member.
bool is_elicitation_session(const ledger::Keyring& keys, const Principal& principal,
                            std::string_view session_id);

// `text`, a dot, and a signature that holds only for the same `context`.
std::string with_signature(const ledger::Keyring& keys, std::string_view text,
                           std::string_view context);

// The text that with_signature() was given; empty if the signature does not hold.
std::string_view signed_text(const ledger::Keyring& keys, std::string_view token,
                             std::string_view context);

}  // namespace settled::api
