#include "api/capabilities/service.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "api/capabilities/guarded.h"

namespace settled::api {
namespace {

using projections::View;
using rules::Category;
using rules::Refusal;

Refusal outcome_unknown() {
  return {Category::unavailable, "OUTCOME_UNKNOWN",
          "The write failed, and may or may not have been stored.",
          "Once the server is back, read the settings or send the same call with the same "
          "idempotencyKey."};
}

void log_call(const Capability& capability, const Call& call, const Answer& answer) {
  const bool routine = capability.reads() && !answer.refused;
  spdlog::log(routine ? spdlog::level::debug : spdlog::level::info,
              "request={:016x} via={} tenant={:08x} member={} key={} call={} result={}",
              call.trace.request, name_of(call.trace.via), call.principal.tenant(),
              call.caller().member, call.caller().credential, capability.name,
              answer.refused ? std::string_view(answer.refused->code) : "ok");
}

// Models fill optional arguments that they do not need with "" or null.
void drop_blank_options(json::Value& arguments, const json::Value& input_schema) {
  json::Object* given = arguments.if_object();
  if (given == nullptr) return;
  for (auto* each = given->begin(); each != given->end();) {
    const json::Value& value = each->value();
    const bool blank = value.is_null() || (value.is_string() && value.get_string().empty());
    const bool optional =
        blank && json::member(input_schema.at("properties"), each->key()) != nullptr &&
        std::ranges::count(json::items(input_schema, "required"), json::Value(each->key())) == 0;
    each = optional ? given->erase(each) : each + 1;
  }
}

class ChangeCommand final : public Command {
 public:
  ChangeCommand(Engine& engine, Errands& errands, const Capability& capability, Call call,
                Decide decide, Reply reply)
      : engine_(engine),
        errands_(errands),
        capability_(capability),
        call_(std::move(call)),
        decide_(std::move(decide)),
        reply_(std::move(reply)) {}

  void decide(Group& group) override {
    const View view = group.view(call_.principal.tenant());
    auto decision = guarded(view, call_.trace.request, [&] { return take_turn(group, view); });
    if (!decision) errand_ = nullptr;
    answer_ = decision ? std::move(*decision) : refuse(decision.error(), call_.trace);
  }

  void finish(Durability durability) override {
    if (durability == Durability::synced && errand_) return run_errand();
    if (durability == Durability::unknown) answer_ = refuse(outcome_unknown(), call_.trace);
    if (durability == Durability::not_decided) answer_ = refuse(storage_unavailable(), call_.trace);
    log_call(capability_, call_, answer_);
    reply_(std::move(answer_));
  }

 private:
  rules::Decision<Answer> take_turn(Group& group, const View& view) {
    // The key may have been revoked, or the role changed, while this call waited. What an errand
    // has done is recorded even so, but nothing more is allowed.
    auto principal = authenticate(view, call_.principal.key, call_.trace.via, wall_time());
    if (!principal && !follows_errand_) return std::unexpected(std::move(principal.error()));
    if (principal) {
      call_.principal = std::move(*principal);
    } else {
      call_.principal.caller.role = Role::disabled;
    }
    Turn turn(call_, view, group);
    auto answer = decide_(turn);
    errand_ = std::move(turn.errand);
    return answer;
  }

  void run_errand() {
    auto next = std::make_unique<ChangeCommand>(engine_, errands_, capability_, std::move(call_),
                                                nullptr, std::move(reply_));
    next->follows_errand_ = true;
    errands_.post([command = std::move(next), errand = std::move(errand_)]() mutable {
      command->decide_ = errand();
      Engine& engine = command->engine_;
      engine.submit(std::move(command));
    });
  }

  Engine& engine_;
  Errands& errands_;
  const Capability& capability_;
  Call call_;
  Decide decide_;
  Reply reply_;
  Answer answer_;
  Errand errand_;
  bool follows_errand_ = false;
};

}  // namespace

void Turn::record(ledger::Event event) {
  if (view.fault()) return;
  event.tenant = view.tenant();
  event.request = call.trace.request;
  event.via = call.trace.via;
  event.actor = call.caller().actor();
  if (event.type == EventType::decision) event.actor = call.principal.as_approver();
  if (event.type == EventType::proposal || event.break_glass)
    event.actor = call.principal.as_proposer();
  group_.append(std::move(event));
}

Refusal insufficient_scope(std::string_view tool, Scope needed) {
  return {Category::permission,
          "INSUFFICIENT_SCOPE",
          fmt::format("This key lacks the scope {}.", name_of(needed)),
          "Use a key that has it. A person makes one with create_key.",
          {{"tool", tool}, {"requiredScopes", Scopes{needed}.to_json()}}};
}

void log_refusal(const Trace& trace, std::string_view what, std::string_view code) {
  spdlog::info("request={:016x} via={} call={} result={}", trace.request, name_of(trace.via), what,
               code);
}

void Service::start(std::string public_url) {
  operator_rules_.public_url = std::move(public_url);
  timer_.emplace(engine_, operator_rules_);
  webhooks_.emplace(engine_, operator_rules_);
}

Service::~Service() {
  timer_.reset();
  webhooks_.reset();
  // The commands that are waiting may yet start errands, and those submit commands again.
  std::ignore = engine_.run([](Group& /*none*/) {});
  errands_.reset();
  std::ignore = engine_.run([](Group& /*none*/) {});
}

rules::Decision<Principal> Service::admit(std::string_view key, Channel via) const {
  if (key.empty()) return std::unexpected(missing_key());
  const auto presented = PresentedKey::parse(key);
  if (!presented) return std::unexpected(invalid_key());
  const View view = engine_.view(presented->tenant);
  return guarded(view, 0, [&] { return authenticate(view, *presented, via, wall_time()); });
}

rules::Decision<> Service::count_request(const Principal& principal) {
  if (!principal.is_agent()) return {};
  return budget_.spend(engine_.view(principal.tenant()), principal, Budget::Cost::request,
                       time_since_boot());
}

rules::Decision<> Service::check(const Capability& capability, Call& call, const View& view) {
  if (capability.callers == Callers::people &&
      call.caller().credential_class != CredentialClass::person) {
    return std::unexpected(
        Refusal{Category::permission, "FORBIDDEN", "Only a person may call this.",
                "Ask a person to call it with their own key, by `settled call`."});
  }
  if (capability.callers == Callers::no_agents && call.principal.is_agent()) {
    return std::unexpected(
        Refusal{Category::permission, "FORBIDDEN",
                "An agent may not call this, and over MCP every key is an agent's.",
                "It takes a person's or an application's key, over REST or by `settled call`."});
  }
  if (!call.principal.scopes.has(capability.scope)) {
    return std::unexpected(insufficient_scope(capability.name, capability.scope));
  }
  constexpr std::size_t max_issues = 200;
  drop_blank_options(call.arguments, capability.contract().at("input"));
  json::Validation validation = capability.input().validate(call.arguments, max_issues);
  if (!validation.issues.empty())
    return std::unexpected(invalid_arguments(std::move(validation.issues)));
  if (capability.reads()) return {};
  return budget_.spend(view, call.principal, Budget::Cost::apply, time_since_boot());
}

void Service::call(const Capability& capability, Principal principal, Trace trace,
                   json::Value arguments, Reply reply) {
  const View view = engine_.view(principal.tenant());
  Call call{engine_.keys(),       operator_rules_,  capability.name,
            std::move(principal), std::move(trace), std::move(arguments)};
  const auto finish = [&](Answer answer) {
    log_call(capability, call, answer);
    reply(std::move(answer));
  };
  if (const auto checked = check(capability, call, view); !checked) {
    return finish(refuse(checked.error(), call.trace));
  }

  if (const auto* read = std::get_if<ReadHandler>(&capability.handler)) {
    auto body = guarded(view, call.trace.request, [&] { return (*read)(call, view); });
    return finish(body ? Answer{std::move(*body)} : refuse(body.error(), call.trace));
  }
  auto decide = guarded(view, call.trace.request,
                        [&] { return std::get<ChangeHandler>(capability.handler)(call, view); });
  if (!decide) return finish(refuse(decide.error(), call.trace));
  engine_.submit(std::make_unique<ChangeCommand>(engine_, errands_.value(), capability,
                                                 std::move(call), std::move(*decide),
                                                 std::move(reply)));
}

rules::Decision<OneSetting> Service::read_one(const Principal& principal, const Trace& trace,
                                              std::string_view key, std::string_view at) const {
  if (!principal.scopes.has(Scope::settings_read)) {
    return std::unexpected(insufficient_scope("get_settings", Scope::settings_read));
  }
  const View view = engine_.view(principal.tenant());
  return guarded(view, trace.request,
                 [&] { return get_one_setting(view, principal.caller, key, at); });
}

}  // namespace settled::api
