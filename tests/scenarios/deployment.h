#pragma once

#include <memory>
#include <string_view>

#include "api/capabilities/service.h"
#include "tests/support/files.h"

namespace settled::testing {

// A real engine and service in a scratch folder. Its first tenant is "acme", with the platform
// catalog and the owner owner@example.com.
class Deployment {
 public:
  Deployment();

  const json::Value& founded() const { return founded_; }  // As `settled init` prints it.

  // The answer or the refusal, after the steps that every transport takes. Fails the test if an
  // answer does not fit its capability's output schema.
  json::Value call(std::string_view key, std::string_view capability, json::Value arguments,
                   Channel via = Channel::rest);

  // The arguments that plan, or that apply to the settings as they are now, a batch written as
  // {"<key>": <config, or null to delete>}.
  static json::Object plan_arguments(const json::Object& batch);
  json::Object apply_arguments(std::string_view key, const json::Object& batch) const;

  json::Value recover(std::string_view tenant, std::string_view email);
  void restart();
  void restart_without_projections();

  rules::OperatorRules operator_rules;  // From the next restart on.

 private:
  void start(api::Engine::Start how);
  void stop();

  ScratchFolder scratch_;
  ledger::DataFolder folder_{scratch_ / "data"};
  std::unique_ptr<api::Engine> engine_;
  std::unique_ptr<api::Service> service_;
  json::Value founded_;
};

}  // namespace settled::testing
