#include "api/console/sign_in_desk.h"

#include <fmt/core.h>

#include <thread>

#include "api/auth/password.h"
#include "api/auth/session.h"
#include "api/capabilities/credential_rights.h"
#include "api/capabilities/guarded.h"
#include "api/console/sign_in_events.h"
#include "ledger/rules/members.h"

namespace settled::api {
namespace {

using projections::View;
using rules::Category;
using rules::Decision;
using rules::Refusal;

std::unexpected<Refusal> sign_in_failed() {
  return std::unexpected(Refusal{Category::authentication, "SIGN_IN_FAILED",
                                 "The address or the password is wrong.",
                                 "Try again. For a new password, ask an admin for an invitation."});
}

std::unexpected<Refusal> sign_in_locked(Micros wait) {
  return std::unexpected(Refusal{Category::rate_limit,
                                 "SIGN_IN_LOCKED",
                                 "There were too many wrong passwords for this address.",
                                 "Wait, or ask an admin for an invitation.",
                                 {{"retryAfterMs", (wait + 999) / 1000}}});
}

std::unexpected<Refusal> invitation_invalid() {
  return std::unexpected(Refusal{Category::not_found, "INVITATION_INVALID",
                                 "This link was used or replaced, has expired, or is incomplete.",
                                 "Ask an admin for a new invitation."});
}

Decision<> check_password_length(const View& view, std::string_view password) {
  const std::size_t least = SignInPolicy::of(view).min_password_length;
  if (password_length(password) >= least) return {};
  return std::unexpected(Refusal{Category::validation,
                                 "PASSWORD_TOO_SHORT",
                                 fmt::format("A password has at least {} characters.", least),
                                 "Choose a longer one. A few unrelated words do well.",
                                 {{"minPasswordLength", least}}});
}

// A link is good only while whoever made it could make it again, so revoking a stolen key voids
// its links, and a link for a member does not become one for an owner.
Decision<projections::Invitation> open_invitation(const View& view, const PresentedKey& token,
                                                  const rules::OperatorRules& operator_rules) {
  const Micros now = wall_time();
  auto invitation = projections::find_invitation(view, token.digest);
  const auto record = invitation ? view.record(invitation->seq) : nullptr;
  if (!record || now > invitation->expires ||
      !keeps_address_of(view, invitation->member, invitation->seq)) {
    return invitation_invalid();
  }
  if (!record->event().actor.member.empty()) {
    const auto inviter = principal_of_past_call(view, record->event(), now);
    if (!inviter || !check_may_invite(view, *inviter, operator_rules, invitation->member))
      return invitation_invalid();
  }
  return std::move(*invitation);
}

std::string email_of(const View& view, std::string_view member) {
  return rules::find_member(view, member).value_or(rules::Member()).email;
}

}  // namespace

// What is known of an address before its password is hashed.
struct SignInDesk::Account {
  TenantId tenant = system_tenant;
  std::string member;  // Empty if the address is nobody's.
  std::optional<projections::Password> password;
  SignInPolicy policy;
  ledger::Hash lockout_key{};

  // Whether the password that was checked still lets the member in.
  bool stands_in(const View& view) const {
    const auto current = usable_password(view, member);
    return current && password && current->seq == password->seq;
  }
};

Decision<std::string> SignInDesk::describe_invitation(std::string_view token) const {
  const auto presented = PresentedKey::parse(token, invitation_prefix);
  if (!presented) return invitation_invalid();
  const View view = engine_.view(presented->tenant);
  return guarded(view, 0, [&]() -> Decision<std::string> {
    auto invitation = open_invitation(view, *presented, service_.operator_rules());
    SETTLED_TRY(invitation);
    return json::compact(
        json::Object{{"tenant", view.profile().name},
                     {"email", email_of(view, invitation->member)},
                     {"minPasswordLength", SignInPolicy::of(view).min_password_length}});
  });
}

void SignInDesk::sign_in(Attempt attempt, Trace trace, Done done) {
  const std::uint64_t request = trace.request;
  enqueue(request,
          std::bind_front(&SignInDesk::sign_in_now, this, std::move(attempt), std::move(trace)),
          std::move(done));
}

void SignInDesk::accept(std::string_view token, std::string password, Trace trace, Done done) {
  const auto presented = PresentedKey::parse(token, invitation_prefix);
  if (!presented) return done(invitation_invalid());
  const std::uint64_t request = trace.request;
  enqueue(request,
          std::bind_front(&SignInDesk::accept_now, this, *presented, std::move(password),
                          std::move(trace)),
          std::move(done));
}

void SignInDesk::change_password(Principal principal, std::string current, std::string password,
                                 Trace trace, Done done) {
  const std::uint64_t request = trace.request;
  enqueue(request,
          std::bind_front(&SignInDesk::change_now, this, std::move(principal), std::move(current),
                          std::move(password), std::move(trace)),
          std::move(done));
}

void SignInDesk::enqueue(std::uint64_t request, std::move_only_function<Entry()> work, Done done) {
  if (!queue_.reserve()) {
    return done(std::unexpected(Refusal{Category::unavailable,
                                        "SIGN_IN_BUSY",
                                        "Too many people are signing in at once.",
                                        "Try again in a moment.",
                                        {{"retryAfterMs", 2000}}}));
  }
  queue_.post([request, job = std::move(work), reply = std::move(done)]() mutable {
    Entry entry;
    try {
      entry = job();
    } catch (const std::exception& error) {
      entry = std::unexpected(report_exception(request, error));
    }
    reply(std::move(entry));
  });
}

SignInDesk::Entry SignInDesk::sign_in_now(const Attempt& attempt, const Trace& trace) {
  auto account = look_up(attempt.tenant, attempt.email);
  SETTLED_TRY(account);
  SETTLED_TRY(check_password(*account, attempt.password, trace));
  return commit(account->tenant, trace, [&](Group& group, const View& view) -> Entry {
    if (!account->stands_in(view)) return sign_in_failed();
    return SignInRecorder(group, view, trace).sign_in(account->member);
  });
}

SignInDesk::Entry SignInDesk::accept_now(const PresentedKey& token, std::string_view password,
                                         const Trace& trace) {
  const View seen = engine_.view(token.tenant);
  auto account = guarded(seen, trace.request, [&]() -> Decision<Account> {
    auto invitation = open_invitation(seen, token, service_.operator_rules());
    SETTLED_TRY(invitation);
    SETTLED_TRY(check_password_length(seen, password));
    return account_in(seen, email_of(seen, invitation->member));
  });
  SETTLED_TRY(account);
  const auto hash = hash_password(password);
  if (!hash) return std::unexpected(report_fault(trace.request, hash.error()));

  Entry entry = commit(token.tenant, trace, [&](Group& group, const View& view) -> Entry {
    auto invitation = open_invitation(view, token, service_.operator_rules());
    SETTLED_TRY(invitation);
    return SignInRecorder(group, view, trace)
        .set_password(invitation->member, {.scrypt = *hash, .issuers = invitation->issuers},
                      invitation->seq);
  });
  if (entry) lockouts_.forgive(account->lockout_key);
  return entry;
}

SignInDesk::Entry SignInDesk::change_now(const Principal& principal, std::string_view current,
                                         std::string_view password, const Trace& trace) {
  const View seen = engine_.view(principal.tenant());
  auto account = guarded(seen, trace.request, [&]() -> Decision<Account> {
    SETTLED_TRY(authenticate(seen, principal.key, Channel::console, wall_time()));
    SETTLED_TRY(check_password_length(seen, password));
    return account_in(seen, email_of(seen, principal.caller.member));
  });
  SETTLED_TRY(account);
  if (auto checked = check_password(*account, current, trace); !checked) {
    if (checked.error().category != Category::authentication)
      return std::unexpected(std::move(checked.error()));
    // Not a 401: the session goes on.
    return std::unexpected(Refusal{Category::permission, checked.error().code,
                                   "The current password is wrong.", checked.error().hint});
  }
  const auto hash = hash_password(password);
  if (!hash) return std::unexpected(report_fault(trace.request, hash.error()));

  return commit(account->tenant, trace, [&](Group& group, const View& view) -> Entry {
    auto holder = authenticate(view, principal.key, Channel::console, wall_time());
    SETTLED_TRY(holder);
    return SignInRecorder(group, view, trace)
        .set_password(holder->caller.member, {.scrypt = *hash, .issuers = holder->issuers}, 0);
  });
}

Decision<SignInDesk::Account> SignInDesk::look_up(std::string_view tenant_name,
                                                  std::string_view email) const {
  const View system = engine_.view(system_tenant);
  return guarded(system, 0, [&]() -> Decision<Account> {
    const auto view_of = [&](TenantId id) { return View(system, id, engine_.view(id).seq()); };
    if (const auto tenant = projections::find_tenant(system, tenant_name))
      return account_in(view_of(*tenant), email);
    // An unknown tenant locks addresses out as the first one does.
    return Account{
        .policy = SignInPolicy::of(view_of(projections::find_tenant(system, "").value())),
        .lockout_key = engine_.keys().bind(fmt::format(
            "lockout - {} {}{}", tenant_name.size(), tenant_name, rules::comparable_email(email)))};
  });
}

SignInDesk::Account SignInDesk::account_in(const View& view, std::string_view email) const {
  const auto member = rules::find_member_by_email(view, email);
  return {.tenant = view.tenant(),
          .member = member ? member->id : "",
          .password = member ? usable_password(view, member->id) : std::nullopt,
          .policy = SignInPolicy::of(view),
          .lockout_key = engine_.keys().bind(
              fmt::format("lockout {:08x} {}", view.tenant(), rules::comparable_email(email)))};
}

Decision<> SignInDesk::check_password(const Account& account, std::string_view password,
                                      const Trace& trace) {
  if (const Micros wait = lockouts_.wait(account.lockout_key, account.policy, wall_time()))
    return sign_in_locked(wait);
  const auto matches =
      password_matches(password, account.password ? &account.password->scrypt : nullptr);
  if (!matches) return std::unexpected(report_fault(trace.request, matches.error()));
  if (*matches) {
    lockouts_.forgive(account.lockout_key);
    return {};
  }
  // Only a member's failure is written to the log. The pause covers the time that this takes.
  const auto answer_at = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
  lockouts_.count_failure(account.lockout_key, account.policy, wall_time());
  (void)commit(account.tenant, trace, [&](Group& group, const View& view) {
    if (!account.member.empty()) SignInRecorder(group, view, trace).note_failure(account.member);
    return Entry();
  });
  std::this_thread::sleep_until(answer_at);
  return sign_in_failed();
}

SignInDesk::Entry SignInDesk::commit(TenantId tenant, const Trace& trace, const Step& step) {
  Entry entry;
  const Result<> stored = engine_.run([&](Group& group) {
    const View view = group.view(tenant);
    entry = guarded(view, trace.request, [&] { return step(group, view); });
  });
  if (!stored) return std::unexpected(storage_unavailable());
  return entry;
}

}  // namespace settled::api
