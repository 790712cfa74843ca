#include "bench/scale/sample_ledger.h"

#include <fmt/format.h>

#include <future>

#include "api/capabilities/tenants.h"
#include "ledger/check.h"
#include "ledger/rules/time.h"

namespace settled::bench {

std::string SampleLedger::nth_key(std::size_t n) { return fmt::format("service/prod/{:04}", n); }

SampleLedger::SampleLedger(const std::filesystem::path& folder, Mix mix, Seq size)
    : folder_{folder}, size_(size) {
  std::filesystem::create_directories(folder);
  start(api::Engine::Start::create);
  set_up();
  while (engine_->view(tenant_).seq() < size_) {
    SETTLED_CHECK(engine_->run([&](api::Group& group) {
      for (int i = 0; i < 500 && group.size(tenant_) < size_; ++i) {
        if (mix == Mix::few_keys) {
          append_mixed(group);
        } else {
          append_set(group, "ann", Channel::rest, Risk::low,
                     fmt::format("service/{:016x}", random_()));
        }
      }
    }));
  }
}

void SampleLedger::set_up() {
  json::Value founded;
  SETTLED_CHECK(engine_->run([&](api::Group& group) {
    founded = api::found_deployment(group, engine_->keys(), {"acme", "owner@example.com"}).value();
  }));
  keys_["owner"] = json::text(founded, "ownerKey");
  keys_["agent"] = json::text(founded, "agentKey");
  tenant_ = api::PresentedKey::parse(keys_["owner"]).value().tenant;
  apply("owner", R"({"kind/service":{"schema":{}},"kind/flag":{"schema":{}},
    "member/ann":{"email":"ann@example.com","role":"admin"},
    "member/bot":{"email":"bot@example.com","role":"admin"},
    "member/cy":{"email":"cy@example.com","role":"admin"},
    "member/old":{"email":"old@example.com","role":"admin"}})");
  const std::string narrow = call("owner", "create_key",
                                  {{"class", "app"},
                                   {"name", "narrow"},
                                   {"scopes", json::Array{"settings:read", "audit:read"}},
                                   {"prefixes", json::Array{"service/small/"}}});
  keys_["narrow"] = json::text(json::parse_trusted(narrow), "key");
  apply("agent", R"({"governance/login_policy":{"trustedProxies":["10.0.0.1"]}})");
  proposal_ = engine_->view(tenant_).record(engine_->view(tenant_).seq());
  SETTLED_CHECK(proposal_->event().type == EventType::proposal);
}

// The first events are of a sort that never comes again.
void SampleLedger::append_mixed(api::Group& group) {
  const Seq seq = group.size(tenant_) + 1;
  const auto draw = random_() % 100;
  const std::string any_key = nth_key(random_() % key_count);
  if (seq < 100) {
    append_set(group, "old", Channel::console, Risk::critical,
               fmt::format("service/small/{}", seq % 10));
  } else if (seq < 120) {
    append_proposal(group, Verdict::expire);
  } else if (seq < 120 + key_count) {
    append_set(group, "ann", Channel::rest, Risk::low, nth_key(seq - 120));
  } else if (draw < 45) {
    append_set(group, "ann", Channel::rest, Risk::low, any_key);
  } else if (draw < 75) {
    append_set(group, "bot", Channel::mcp, Risk::high, any_key);
  } else if (draw < 85) {
    append_set(group, "ann", Channel::rest, Risk::low, "service/hot");
  } else if (draw < 93) {
    append_set(group, "cy", Channel::cli, Risk::low, fmt::format("flag/{}", draw));
  } else if (draw < 97) {
    group.append({.tenant = tenant_,
                  .via = Channel::mcp,
                  .actor = {.member = "bot", .credential = "k-bot"},
                  .changes = {{.key = any_key,
                               .action = Action::set,
                               .outcome = Outcome::failed,
                               .refusal = "SETTINGS_STALE"}}});
  } else if (draw < 98) {
    append_set(group, "ann", Channel::rest, Risk::high, "member/cy",
               fmt::format(R"({{"email":"cy@example.com","name":"{}","role":"admin"}})", seq));
  } else {
    append_proposal(group, Verdict::reject);
  }
}

void SampleLedger::append_proposal(api::Group& group, Verdict verdict) {
  group.append(proposal_->event());
  group.append({.type = EventType::decision,
                .tenant = tenant_,
                .cause = group.size(tenant_),
                .via = Channel::cli,
                .actor = {.member = "ann", .credential = "k-ann"},
                .verdict = verdict});
}

void SampleLedger::append_set(api::Group& group, std::string_view member, Channel via, Risk risk,
                              const std::string& key, std::string_view config) {
  const Seq seq = group.size(tenant_) + 1;
  const std::string usual =
      fmt::format(R"({{"image":"registry.example/api:{:08}","region":"eu-west","replicas":{}}})",
                  seq, 1 + (random_() % 9));
  const std::string credential = fmt::format("k-{}", member);
  const Seq previous = std::exchange(revisions_[key], seq);
  ledger::Event event{.tenant = tenant_,
                      .via = via,
                      .actor = {.member = member, .credential = credential, .role = Role::admin}};
  event.changes.push_back(
      {.key = key,
       .action = previous == 0 ? Action::create : Action::update,
       .risk = risk,
       .config = event.add_part(PartType::config, config.empty() ? usual : config),
       .previous = previous});
  group.append(std::move(event));
}

std::string SampleLedger::time_of(Seq seq) const {
  return rules::format_time(engine_->view(tenant_).record(seq)->event().time);
}

void SampleLedger::apply(std::string_view who, std::string_view batch) {
  json::Array changes;
  json::Object expected;
  const json::Value configs = json::parse_trusted(batch);
  for (const auto& [key, config] : configs.as_object()) {
    changes.push_back(json::Object{{"kind", rules::kind_of(key)},
                                   {"id", rules::id_of(key)},
                                   {"op", "set"},
                                   {"config", config}});
    expected[key] = nullptr;
  }
  send(who, "apply_settings", {{"changes", changes}, {"expected", expected}});
}

api::Answer SampleLedger::send(std::string_view who, std::string_view capability,
                               json::Value arguments) {
  std::promise<api::Answer> reply;
  auto replied = reply.get_future();
  service_->call(*api::find_capability(capability),
                 service_->admit(keys_.find(who)->second, Channel::rest).value(),
                 api::Trace::begin(Channel::rest, ""), std::move(arguments),
                 [reply = std::move(reply)](api::Answer answer) mutable {
                   reply.set_value(std::move(answer));
                 });
  return replied.get();
}

std::string SampleLedger::call(std::string_view who, std::string_view capability,
                               json::Value arguments) {
  api::Answer answer = send(who, capability, std::move(arguments));
  if (answer.refused) check_failed(answer.body.c_str());
  return std::move(answer.body);
}

void SampleLedger::restart() {
  service_.reset();
  engine_.reset();
  start(api::Engine::Start::open);
}

void SampleLedger::start(api::Engine::Start how) {
  auto engine = api::Engine::start(folder_, how);
  if (!engine) check_failed(engine.error().message.c_str());
  engine_ = std::move(*engine);
  service_ = std::make_unique<api::Service>(*engine_);
}

}  // namespace settled::bench
