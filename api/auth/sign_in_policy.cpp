#include "api/auth/sign_in_policy.h"

#include "ledger/memo.h"
#include "ledger/rules/catalog.h"

namespace settled::api {

SignInPolicy SignInPolicy::of(const rules::State& state) {
  static constexpr std::string_view kind = "sign-in";
  thread_local Memo<SignInPolicy> parsed;
  const rules::Resource stored = state.find(kind);
  return *parsed.get(stored.config, [](std::string_view text) {
    const json::Value config = rules::config_in_force(kind, text);
    const auto number = [&](std::string_view name) {
      return config.at(name).to_number<unsigned>();
    };
    return std::make_shared<const SignInPolicy>(
        SignInPolicy{.min_password_length = number("minPasswordLength"),
                     .max_failed_attempts = number("maxFailedAttempts"),
                     .lockout = number("lockoutSeconds") * micros_per_second,
                     .idle_timeout = number("idleTimeoutSeconds") * micros_per_second,
                     .session_life = number("sessionSeconds") * micros_per_second,
                     .invitation_life = number("invitationSeconds") * micros_per_second});
  });
}

}  // namespace settled::api
