#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/capabilities/capability.h"
#include "ledger/rules/plan.h"

// How a planned batch becomes an event and an answer, for every capability that changes settings.
namespace settled::api {

// What goes into the event besides the changes. Made outside the commit loop.
class Submission {
 public:
  static rules::Decision<Submission> of(const Call& call);

  // What an earlier call with this idempotency key was answered, if there was one.
  std::optional<rules::Decision<Answer>> first_answer(const projections::View& view) const;

  const std::string& arguments() const { return arguments_; }  // Canonical, as they were sent.
  ledger::Hash call_digest(
      const Call& call) const;  // The same for the same call by the same credential.

  // Appends the event with the note and the authority, and with the answer that a repeat of the
  // call will get, if there is one to remember.
  void record(Turn& turn, ledger::Event event, std::string_view answer = "") const;

  // Set by change control.
  Seq control_revision = 0;
  bool breaks_glass = false;

 private:
  // An idempotency key belongs to the credential that sent it.
  struct Binding {
    ledger::Hash key;
    ledger::Hash arguments;
  };

  std::optional<Binding> binding_;
  std::string arguments_;
  std::string note_;  // Reason, ticket and client. Empty if the call has none of them.
};

// Plans the changes for the turn's caller, and refuses those whose hash is not in `expected`.
rules::Plan plan_expected(const Turn& turn, std::vector<rules::ChangeRequest> requests);

// Seals the plan's secrets, records it, and gives the answer of apply_settings. `intent` is the
// event that announced its acts, and `results` has what each of them gave, by key.
Answer conclude(Turn& turn, rules::Plan& plan, const Submission& submission, Seq intent = 0,
                const json::Object& results = {});

}  // namespace settled::api
