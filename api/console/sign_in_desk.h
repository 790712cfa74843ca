#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "api/capabilities/service.h"
#include "api/console/lockouts.h"
#include "api/console/password_queue.h"

namespace settled::api {

// All that takes a password or an invitation. Safe to use from any thread.
class SignInDesk {
 public:
  // The secret of a new session, for its cookie.
  using Entry = rules::Decision<std::string>;
  // Called exactly once, perhaps later and on another thread.
  using Done = std::move_only_function<void(Entry)>;

  struct Attempt {
    std::string tenant;  // Empty for the first.
    std::string email;
    std::string password;
  };

  SignInDesk(Service& service, std::filesystem::path lockout_file)
      : service_(service), engine_(service.engine()), lockouts_(std::move(lockout_file)) {}

  // The answer of POST /auth/invitation.
  rules::Decision<std::string> describe_invitation(std::string_view token) const;

  void sign_in(Attempt attempt, Trace trace, Done done);
  void accept(std::string_view token, std::string password, Trace trace, Done done);
  void change_password(Principal principal, std::string current, std::string password, Trace trace,
                       Done done);

 private:
  struct Account;
  using Step = std::function<Entry(Group&, const projections::View&)>;

  void enqueue(std::uint64_t request, std::move_only_function<Entry()> work, Done done);

  // These run on the queue's thread.
  Entry sign_in_now(const Attempt& attempt, const Trace& trace);
  Entry accept_now(const PresentedKey& token, std::string_view password, const Trace& trace);
  Entry change_now(const Principal& principal, std::string_view current, std::string_view password,
                   const Trace& trace);
  rules::Decision<Account> look_up(std::string_view tenant_name, std::string_view email) const;
  Account account_in(const projections::View& view, std::string_view email) const;
  rules::Decision<> check_password(const Account& account, std::string_view password,
                                   const Trace& trace);
  Entry commit(TenantId tenant, const Trace& trace, const Step& step);

  Service& service_;
  Engine& engine_;
  Lockouts lockouts_;
  PasswordQueue queue_;
};

}  // namespace settled::api
