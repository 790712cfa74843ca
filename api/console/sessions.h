#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "api/capabilities/service.h"
#include "projections/sign_ins.h"

namespace settled::api {

// The console's open sessions. It remembers when each was last used, which no event records, and a
// thread of its own records the end of those that are over. Safe to use from any thread.
class Sessions {
 public:
  explicit Sessions(Service& service);

  // Who holds the cookie. `csrf`, if given, must be the session's. Counts as use of the session.
  rules::Decision<Principal> admit(std::string_view cookie, std::optional<std::string_view> csrf);

  // The answer of GET /auth/session.
  rules::Decision<std::string> describe(std::string_view cookie);

  void sign_out(const Principal& principal, Trace trace, Reply reply);

 private:
  std::string csrf_token(const PresentedKey& cookie) const;
  Micros last_use(const projections::View& view, const projections::Session& session);
  bool is_idle(const projections::View& view, const projections::Session& session, Micros now);
  SignInStep reason_to_end(const projections::View& view, const projections::Session& session);
  void sweep(TenantId tenant);

  Service& service_;
  Engine& engine_;
  std::mutex mutex_;
  std::map<ledger::Hash, Micros> last_uses_;
  std::jthread sweeper_;
};

}  // namespace settled::api
