#include "api/console/sessions.h"

#include "api/auth/session.h"
#include "api/auth/sign_in_policy.h"
#include "api/capabilities/guarded.h"
#include "api/capabilities/wire.h"
#include "api/console/sign_in_events.h"
#include "api/engine/tenant_sweeper.h"
#include "ledger/rules/catalog.h"
#include "projections/history.h"

namespace settled::api {
namespace {

using projections::Session;
using projections::View;
using rules::Decision;

class SignOutCommand final : public Command {
 public:
  SignOutCommand(const Principal& principal, Trace trace, Reply reply)
      : tenant_(principal.tenant()),
        session_(principal.caller.credential),
        trace_(std::move(trace)),
        reply_(std::move(reply)) {}

  void decide(Group& group) override {
    const View view = group.view(tenant_);
    decision_ = guarded(view, trace_.request, [&] {
      if (const auto session = projections::find_session(view, session_))
        SignInRecorder(group, view, trace_).end(*session, SignInStep::signed_out);
      return Decision<>();
    });
  }

  void finish(Durability durability) override {
    if (durability != Durability::synced) decision_ = std::unexpected(storage_unavailable());
    log_refusal(trace_, "sign-out", decision_ ? "ok" : decision_.error().code);
    reply_(decision_ ? Answer{"{}"} : refuse(decision_.error(), trace_));
  }

 private:
  TenantId tenant_;
  std::string session_;
  Trace trace_;
  Reply reply_;
  Decision<> decision_;
};

void write_signed_in_member(json::Writer& out, const View& view, const rules::Caller& caller) {
  const rules::Resource stored = view.find(rules::key_of(rules::member_kind, caller.member));
  const json::Value config = stored.exists() ? json::parse_trusted(stored.config) : json::Value();
  out.key("member").begin_object().key("id").string(caller.member);
  write_text_or_null(out, "email", json::text(config, "email"));
  write_text_or_null(out, "name", json::text(config, "name"));
  out.key("role").string(name_of(caller.role)).end_object();
}

}  // namespace

Sessions::Sessions(Service& service)
    : service_(service),
      engine_(service.engine()),
      sweeper_(start_tenant_sweeper(engine_, std::chrono::seconds(2),
                                    [this](TenantId tenant) { sweep(tenant); })) {}

Decision<Principal> Sessions::admit(std::string_view cookie, std::optional<std::string_view> csrf) {
  const auto presented = PresentedKey::parse(cookie, session_prefix);
  if (!presented) return std::unexpected(missing_session());
  const View view = engine_.view(presented->tenant);
  return guarded(view, 0, [&]() -> Decision<Principal> {
    const Micros now = wall_time();
    auto principal = authenticate(view, *presented, Channel::console, now);
    SETTLED_TRY(principal);
    const auto session = projections::find_session(view, principal->caller.credential);
    if (!session || is_idle(view, *session, now)) return std::unexpected(session_ended());
    if (csrf && !ledger::equal_in_constant_time(*csrf, csrf_token(*presented))) {
      return std::unexpected(rules::Refusal{
          rules::Category::permission, "CSRF_REFUSED", "The request lacks this session's token.",
          "Reload the page. A client sends `csrf` of GET /auth/session as Settled-Csrf."});
    }
    const std::scoped_lock lock(mutex_);
    last_uses_[session->digest] = now;
    return principal;
  });
}

Decision<std::string> Sessions::describe(std::string_view cookie) {
  auto principal = admit(cookie, std::nullopt);
  SETTLED_TRY(principal);
  const View view = engine_.view(principal->tenant());
  return guarded(view, 0, [&]() -> Decision<std::string> {
    const SignInPolicy policy = SignInPolicy::of(view);
    json::Writer out;
    out.begin_object().key("tenant").string(view.profile().name);
    write_signed_in_member(out, view, principal->caller);
    out.key("csrf").string(csrf_token(principal->key));
    out.key("idleTimeoutSeconds").number(policy.idle_timeout / micros_per_second);
    out.key("minPasswordLength").number(policy.min_password_length);
    return out.key("publicUrl").string(service_.operator_rules().public_url).end_object().take();
  });
}

void Sessions::sign_out(const Principal& principal, Trace trace, Reply reply) {
  engine_.submit(std::make_unique<SignOutCommand>(principal, std::move(trace), std::move(reply)));
  const std::scoped_lock lock(mutex_);
  last_uses_.erase(principal.key.digest);
}

std::string Sessions::csrf_token(const PresentedKey& cookie) const {
  const std::string message = std::string("csrf ").append(ledger::bytes_of(cookie.digest));
  return ledger::to_hex(ledger::bytes_of(engine_.keys().bind(message)));
}

// Reads leave no trace, so after a restart the session's last event is all that is sure.
Micros Sessions::last_use(const View& view, const Session& session) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = last_uses_.find(session.digest); found != last_uses_.end())
      return found->second;
  }
  // The server makes an approved call again in its author's name, so only a person's own count.
  projections::EventWalk events(view,
                                projections::filter_for(view, {.actors = std::vector{session.id}}));
  for (Seq seq = events.latest(view.seq()); seq > session.seq; seq = events.latest(seq - 1)) {
    const auto record = view.record(seq);
    if (!record) break;
    const ledger::Event& event = record->event();
    if (event.cause == 0 || event.type == EventType::decision) return event.time;
  }
  return session.began;
}

bool Sessions::is_idle(const View& view, const Session& session, Micros now) {
  return now - last_use(view, session) > SignInPolicy::of(view).idle_timeout;
}

SignInStep Sessions::reason_to_end(const View& view, const Session& session) {
  if (session.seq > view.seq()) return SignInStep::none;
  if (!password_behind(view, session)) return SignInStep::signed_out;
  const Micros now = wall_time();
  return is_past_its_life(view, session, now) || is_idle(view, session, now) ? SignInStep::timed_out
                                                                             : SignInStep::none;
}

void Sessions::sweep(TenantId tenant) {
  const View seen = engine_.view(tenant);
  std::vector<Session> over = projections::list_sessions(seen);
  std::erase_if(over,
                [&](const Session& each) { return reason_to_end(seen, each) == SignInStep::none; });
  if (over.empty()) return;
  const Trace trace = Trace::begin(Channel::server, "");
  std::ignore = engine_.run([&](Group& group) {
    for (const Session& session : over) {
      const View view = group.view(tenant);
      const SignInStep step = reason_to_end(view, session);
      if (step == SignInStep::none || !projections::find_session(view, session.id)) continue;
      SignInRecorder(group, view, trace).end(session, step);
      const std::scoped_lock lock(mutex_);
      last_uses_.erase(session.digest);
    }
  });
}

}  // namespace settled::api
