#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "ledger/json/value.h"

namespace settled::api {

// Whether the user went to the page. It says nothing of what they decided there.
enum class Consent : std::uint8_t { awaited, given, refused };

Consent consent_in(const json::Value* elicit_result);

// The `elicitation/create` requests that legacy clients have yet to answer, each by a POST of its
// own. Must outlive them. Safe to use from any thread.
class OpenPrompts {
 public:
  class Prompt {
   public:
    Prompt(OpenPrompts& open, std::string credential);
    Prompt(const Prompt&) = delete;
    Prompt& operator=(const Prompt&) = delete;
    ~Prompt();

    const std::string& id() const { return id_; }
    Consent consent() const { return consent_; }

   private:
    friend class OpenPrompts;

    OpenPrompts& open_;
    std::string id_;
    std::string credential_;
    std::atomic<Consent> consent_ = Consent::awaited;
  };

  // Ignores a message that is no JSON-RPC response to an open prompt of this credential.
  void take_response(const json::Value& message, std::string_view credential);

 private:
  std::mutex mutex_;
  std::map<std::string_view, Prompt*> by_id_;
};

}  // namespace settled::api
