#include "api/capabilities/batch.h"

#include <fmt/core.h>

#include "api/capabilities/wire.h"
#include "ledger/json/trim.h"
#include "projections/idempotency.h"
#include "projections/secrets.h"

namespace settled::api {
namespace {

using rules::Decision;
using rules::PlannedChange;

Decision<std::string> note_of(const Call& call) {
  std::vector<rules::SecretPlace> places;
  json::Writer note;
  note.begin_object();
  // The caller cannot mend its client's name, so one that looks like a secret is only left out.
  if (!call.trace.client.empty() && !rules::secret_in_text(call.trace.client)) {
    note.key("client").string(call.trace.client);
  }
  for (const std::string_view name : {"reason", "ticket"}) {
    const std::string_view text = call.text(name);
    if (text.empty()) continue;
    if (const auto label = rules::secret_in_text(text))
      places.push_back({std::string(name), std::string(*label)});
    note.key(name).string(text);
  }
  if (!places.empty()) return std::unexpected(rules::secret_refused(places, "/"));
  return note.size() == 1 ? std::string() : note.end_object().take();
}

void write_applied(json::Writer& out, const rules::Plan& plan, Seq seq,
                   const json::Object& results) {
  const auto begin_entry = [&](std::string_view key, Action action, const rules::Resource& after) {
    write_identity(out.begin_object(), key);
    write_hash(out.key("action").string(name_of(action)), "hash", after);
  };
  out.key("applied").begin_array();
  for (const PlannedChange* change : plan.applied()) {
    begin_entry(change->key, change->action,
                change->alters() ? rules::Resource{seq, change->config}
                                 : change->current.value_or(rules::Resource()));
    if (const json::Value* result = results.if_contains(change->key))
      out.key("result").value(*result);
    out.end_object();
    for (const auto& implied : change->implied) {
      begin_entry(implied.key, implied.action(), {seq, implied.config});
      out.end_object();
    }
  }
  out.end_array();
}

Answer applied_answer(const rules::Plan& plan, Seq seq, const json::Object& results) {
  json::Writer out;
  write_applied(out.begin_object(), plan, seq, results);
  return {out.key("skipped").begin_array().end_array().key("seq").number(seq).end_object().take()};
}

Answer stopped_answer(const rules::Plan& plan, Seq seq, const json::Object& results,
                      const Trace& trace) {
  const std::vector<const PlannedChange*> failures = plan.failed();
  const PlannedChange& first = *failures.front();
  rules::Refusal summary = first.refusal.value();
  json::Writer refusals;
  refusals.begin_array();
  for (const PlannedChange* failure : failures) {
    write_identity(refusals.begin_object(), failure->key);
    write_refusal(refusals, failure->refusal.value());
    refusals.end_object();
  }
  summary.data["refusals"] = json::parse_trusted(refusals.end_array().take());

  return refuse(summary, trace, [&](json::Writer& out) {
    write_applied(out, plan, seq, results);
    write_identity(out.key("failed").begin_object(), first.key);
    out.key("code").string(summary.code);
    out.key("error").string(summary.error).key("hint").string(summary.hint);
    if (const json::Value* hash = summary.data.if_contains("currentHash"))
      out.key("currentHash").value(*hash);
    out.end_object().key("skipped").begin_array();
    for (const PlannedChange& change : plan.changes) {
      if (&change == &first || change.stands) continue;
      write_identity(out.begin_object(), change.key);
      out.end_object();
    }
    out.end_array().key("seq").number(seq);
  });
}

}  // namespace

Decision<Submission> Submission::of(const Call& call) {
  auto note = note_of(call);
  SETTLED_TRY(note);
  Submission submission;
  submission.note_ = std::move(*note);
  if (json::flag(call.arguments, "breakGlass") && json::trimmed(call.text("reason")).empty()) {
    return invalid_argument("/reason", "required", "Breaking the glass needs a reason.");
  }
  submission.arguments_ = json::canonical(call.arguments);
  if (const std::string_view key = call.text("idempotencyKey"); !key.empty()) {
    submission.binding_ = {call.keys.bind(fmt::format("key {} {}", call.caller().credential, key)),
                           call.keys.bind(submission.arguments_)};
  }
  return submission;
}

ledger::Hash Submission::call_digest(const Call& call) const {
  return call.keys.bind(fmt::format("call {} {} {} {}", call.caller().credential,
                                    name_of(call.caller().credential_class), call.capability,
                                    arguments_));
}

std::optional<Decision<Answer>> Submission::first_answer(const projections::View& view) const {
  if (!binding_) return std::nullopt;
  auto first = projections::find_first_answer(view, binding_->key);
  if (!first) return std::nullopt;
  if (first->arguments == binding_->arguments) return Answer::from_body(std::move(first->answer));
  return std::unexpected(rules::Refusal{rules::Category::conflict, "IDEMPOTENCY_CONFLICT",
                                        "This idempotencyKey was used with other arguments.",
                                        "Use a new key for each new call, also after a refusal. "
                                        "Repeat a key only to repeat its call."});
}

void Submission::record(Turn& turn, ledger::Event event, std::string_view answer) const {
  const Call& call = turn.call;
  event.has_reason = !call.text("reason").empty();
  event.has_ticket = !call.text("ticket").empty();
  if (!note_.empty()) event.add_part(PartType::note, note_);

  event.control_revision = control_revision;
  event.break_glass = breaks_glass && event.type != EventType::intent;
  std::optional<Binding> binding = answer.empty() ? std::nullopt : binding_;
  if (call.approval) {
    if (event.cause == 0) event.cause = call.approval->proposal;
    event.approvers.assign(call.approval->approvers.begin(), call.approval->approvers.end());
    if (!binding) binding = {call_digest(call), {}};
  }
  if (!event.approvers.empty() || event.break_glass) {
    for (ledger::Change& change : event.changes) change.baseline = 0;
  }
  const std::string remembered =
      binding
          ? projections::idempotency_part(binding->key, {binding->arguments, std::string(answer)})
          : "";
  if (binding) event.add_part(PartType::idempotency, remembered);
  turn.record(std::move(event));
}

rules::Plan plan_expected(const Turn& turn, std::vector<rules::ChangeRequest> requests) {
  rules::Plan plan =
      rules::plan(turn.view, turn.call.caller(), std::move(requests), turn.call.operator_rules);
  // Even a change that would leave everything as it is: its author has missed an event.
  for (PlannedChange& change : plan.changes) {
    if (change.refusal || !change.current) continue;
    const json::Value current =
        change.current->exists() ? json::Value(change.current->hash()) : json::Value();
    if (turn.call.arguments.at("expected").at(change.key) == current) continue;
    change.refuse({rules::Category::conflict,
                   std::string(rules::stale_code),
                   "This resource is not as it was when you read it.",
                   "Read it again, check that your change still makes sense, and plan anew.",
                   {{"currentHash", current}}});
  }
  return plan;
}

Answer conclude(Turn& turn, rules::Plan& plan, const Submission& submission, Seq intent,
                const json::Object& results) {
  projections::seal_secrets(turn.view, plan);
  Answer answer = plan.ok() ? applied_answer(plan, turn.next_seq(), results)
                            : stopped_answer(plan, turn.next_seq(), results, turn.call.trace);
  ledger::Event event = rules::record_of(plan);
  const std::string body = intent != 0 ? json::canonical(results) : "";
  if (intent != 0) {
    event.type = EventType::outcome;
    event.cause = intent;
    event.add_part(PartType::body, body);
  }
  submission.record(turn, std::move(event), answer.body);
  return answer;
}

}  // namespace settled::api
