#include "api/mcp/open_prompts.h"

#include "ledger/log/crypto.h"

namespace settled::api {

Consent consent_in(const json::Value* elicit_result) {
  return elicit_result != nullptr && json::text(*elicit_result, "action") == "accept"
             ? Consent::given
             : Consent::refused;
}

OpenPrompts::Prompt::Prompt(OpenPrompts& open, std::string credential)
    : open_(open),
      id_("approval-" + ledger::to_hex(ledger::random_bytes(16))),
      credential_(std::move(credential)) {
  const std::scoped_lock lock(open_.mutex_);
  open_.by_id_.emplace(id_, this);
}

OpenPrompts::Prompt::~Prompt() {
  const std::scoped_lock lock(open_.mutex_);
  open_.by_id_.erase(id_);
}

void OpenPrompts::take_response(const json::Value& message, std::string_view credential) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_id_.find(json::text(message, "id"));
  if (found == by_id_.end() || found->second->credential_ != credential) return;
  found->second->consent_ = consent_in(json::member(message, "result"));
}

}  // namespace settled::api
