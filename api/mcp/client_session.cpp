#include "api/mcp/client_session.h"

#include <fmt/core.h>

namespace settled::api {
namespace {

std::string session_context(const Principal& principal) {
  return fmt::format("session {:08x} {}", principal.tenant(), principal.caller.member);
}

}  // namespace

bool declares_url_elicitation(const json::Value* client_capabilities) {
  const json::Value* modes =
      client_capabilities != nullptr ? json::member(*client_capabilities, "elicitation") : nullptr;
  const json::Value* url = modes != nullptr ? json::member(*modes, "url") : nullptr;
  return url != nullptr && url->is_object();
}

std::string issue_elicitation_session(const ledger::Keyring& keys, const Principal& principal) {
  return with_signature(keys, ledger::to_hex(ledger::random_bytes(8)), session_context(principal));
}

bool is_elicitation_session(const ledger::Keyring& keys, const Principal& principal,
                            std::string_view session_id) {
  return !session_id.empty() && !signed_text(keys, session_id, session_context(principal)).empty();
}

std::string with_signature(const ledger::Keyring& keys, std::string_view text,
                           std::string_view context) {
  const ledger::Hash signature = keys.bind(fmt::format("mcp {} {} {}", text.size(), text, context));
  return fmt::format("{}.{}", text, ledger::to_hex(ledger::bytes_of(signature)));
}

std::string_view signed_text(const ledger::Keyring& keys, std::string_view token,
                             std::string_view context) {
  const std::string_view text = token.substr(0, token.rfind('.'));
  // Digests are compared, so the time taken tells nothing of the right signature.
  const bool holds =
      ledger::sha256({token}) == ledger::sha256({with_signature(keys, text, context)});
  return holds ? text : "";
}

}  // namespace settled::api
