#include "tests/scenarios/deployment.h"

#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <future>

#include "api/capabilities/tenants.h"

namespace settled::testing {
namespace {

json::Value refusal_json(const rules::Refusal& refusal) {
  return json::parse_trusted(api::refuse(refusal, {}).body);
}

void expect_promised_output(const api::Capability& capability, const json::Value& answer) {
  const auto schema = json::Schema::compile(capability.contract().at("output"));
  ASSERT_TRUE(schema.has_value()) << "the output schema of " << capability.name;
  for (const json::Issue& issue : schema->validate(answer, 5).issues) {
    ADD_FAILURE() << capability.name << " at " << issue.path << ": " << issue.message;
  }
}

}  // namespace

Deployment::Deployment() {
  spdlog::set_level(spdlog::level::err);
  std::filesystem::create_directory(folder_.root);
  start(api::Engine::Start::create);
  SETTLED_CHECK(engine_->run([&](api::Group& group) {
    founded_ = api::found_deployment(group, engine_->keys(), {"acme", "owner@example.com"}).value();
  }));
}

json::Value Deployment::call(std::string_view key, std::string_view capability,
                             json::Value arguments, Channel via) {
  const api::Capability* row = api::find_capability(capability);
  SETTLED_CHECK(row != nullptr);
  auto principal = service_->admit(key, via);
  if (!principal) return refusal_json(principal.error());
  if (const auto counted = service_->count_request(*principal); !counted) {
    return refusal_json(counted.error());
  }

  std::promise<api::Answer> reply;
  auto replied = reply.get_future();
  service_->call(*row, std::move(*principal), api::Trace::begin(via, ""), std::move(arguments),
                 [reply = std::move(reply)](api::Answer answer) mutable {
                   reply.set_value(std::move(answer));
                 });
  const api::Answer answer = replied.get();
  json::Value body = json::parse_trusted(answer.body);
  EXPECT_EQ(answer.refused.has_value(), !json::text(body, "error").empty()) << answer.body;
  if (!answer.refused) expect_promised_output(*row, body);
  return body;
}

json::Object Deployment::plan_arguments(const json::Object& batch) {
  json::Array changes;
  for (const auto& [key, config] : batch) {
    json::Object change{{"kind", rules::kind_of(key)}, {"op", config.is_null() ? "delete" : "set"}};
    if (!rules::id_of(key).empty()) change["id"] = rules::id_of(key);
    if (!config.is_null()) change["config"] = config;
    changes.emplace_back(std::move(change));
  }
  return {{"changes", std::move(changes)}};
}

json::Object Deployment::apply_arguments(std::string_view key, const json::Object& batch) const {
  const projections::View view = engine_->view(api::PresentedKey::parse(key).value().tenant);
  json::Object expected;
  for (const auto& change : batch) {
    const rules::Resource stored = view.find(change.key());
    expected[change.key()] = stored.exists() ? json::Value(stored.hash()) : json::Value();
  }
  json::Object arguments = plan_arguments(batch);
  arguments["expected"] = std::move(expected);
  return arguments;
}

json::Value Deployment::recover(std::string_view tenant, std::string_view email) {
  json::Value answer;
  SETTLED_CHECK(engine_->run([&](api::Group& group) {
    const auto recovered = api::recover_ownership(group, tenant, email);
    answer = recovered ? *recovered : refusal_json(recovered.error());
  }));
  return answer;
}

void Deployment::restart() {
  stop();
  start(api::Engine::Start::open);
}

void Deployment::restart_without_projections() {
  stop();
  SETTLED_CHECK(std::filesystem::remove_all(folder_.projections()) > 0);
  start(api::Engine::Start::open);
}

void Deployment::start(api::Engine::Start how) {
  auto engine = api::Engine::start(folder_, how);
  if (!engine) check_failed(engine.error().message.c_str());
  engine_ = std::move(*engine);
  service_ = std::make_unique<api::Service>(*engine_, operator_rules);
  service_->start("https://settled.example");
}

void Deployment::stop() {
  service_.reset();
  engine_.reset();
}

}  // namespace settled::testing
