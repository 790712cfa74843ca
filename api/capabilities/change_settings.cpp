#include <fmt/core.h>

#include <algorithm>

#include "api/capabilities/change_arguments.h"
#include "api/capabilities/handlers.h"
#include "api/capabilities/wire.h"
#include "projections/idempotency.h"

namespace settled::api {
namespace {

using rules::Decision;
using rules::PlannedChange;

void write_planned(json::Writer& out, const PlannedChange& change) {
  write_identity(out.begin_object(), change.key);
  out.key("op").string(name_of(change.request.op));
  if (!change.refusal) out.key("action").string(name_of(change.action));
  if (change.current) write_hash(out, "currentHash", *change.current);
  write_diff(out,
             change.alters() ? rules::diff_configs(change.before(), change.after()) : json::Diff());
  write_effects(out, change.effects, change.risk);
  if (!change.also_deletes.empty()) {
    out.key("alsoDeletes").begin_array();
    for (const auto& dependent : change.also_deletes) out.string(dependent.key);
    out.end_array();
  }
  if (change.refusal) {
    write_refusal(out.key("refusal").begin_object(), *change.refusal);
    out.end_object();
  }
  out.end_object();
}

// Even a change that would leave everything as it is: its author has missed an event.
void refuse_stale(rules::Plan& plan, const json::Value& expected) {
  for (PlannedChange& change : plan.changes) {
    if (change.refusal || !change.current) continue;
    const json::Value current =
        change.current->exists() ? json::Value(change.current->hash()) : json::Value();
    if (expected.at(change.key) == current) continue;
    change.refuse({rules::Category::conflict,
                   std::string(rules::stale_code),
                   "This resource is not as it was when you read it.",
                   "Read it again, check that your change still makes sense, and plan anew.",
                   {{"currentHash", current}}});
  }
}

Answer applied_answer(const rules::Plan& plan, Seq seq) {
  json::Writer out;
  const auto write_applied = [&](std::string_view key, Action action,
                                 const rules::Resource& after) {
    write_identity(out.begin_object(), key);
    write_hash(out.key("action").string(name_of(action)), "hash", after);
    out.end_object();
  };
  out.begin_object().key("applied").begin_array();
  for (const std::size_t index : plan.write_order) {
    const PlannedChange& change = plan.changes[index];
    for (const auto& dependent : change.also_deletes)
      write_applied(dependent.key, Action::remove, {});
    write_applied(change.key, change.action,
                  change.alters() ? rules::Resource{seq, change.config}
                                  : change.current.value_or(rules::Resource()));
  }
  out.end_array().key("skipped").begin_array().end_array().key("seq").number(seq);
  return {out.end_object().take()};
}

// `event` records `plan`, change for change.
Answer stopped_answer(const rules::Plan& plan, const ledger::Event& event, Seq seq,
                      const Trace& trace) {
  const std::vector<std::size_t> failures = rules::failures_of(event);
  const PlannedChange& first = plan.changes[failures.front()];
  rules::Refusal summary = first.refusal.value();
  json::Writer refusals;
  refusals.begin_array();
  for (const std::size_t index : failures) {
    write_identity(refusals.begin_object(), plan.changes[index].key);
    write_refusal(refusals, plan.changes[index].refusal.value());
    refusals.end_object();
  }
  summary.data["refusals"] = json::parse_trusted(refusals.end_array().take());

  return refuse(summary, trace, [&](json::Writer& out) {
    write_identity(out.key("applied").begin_array().end_array().key("failed").begin_object(),
                   first.key);
    out.key("code")
        .string(summary.code)
        .key("error")
        .string(summary.error)
        .key("hint")
        .string(summary.hint);
    if (const json::Value* hash = summary.data.if_contains("currentHash"))
      out.key("currentHash").value(*hash);
    out.end_object().key("skipped").begin_array();
    for (const PlannedChange& change : plan.changes) {
      if (&change == &first) continue;
      write_identity(out.begin_object(), change.key);
      out.end_object();
    }
    out.end_array().key("seq").number(seq);
  });
}

// An idempotency key belongs to the credential that sent it.
struct Binding {
  ledger::Hash key;
  ledger::Hash arguments;

  static std::optional<Binding> of(const Call& call) {
    const std::string_view key = call.text("idempotencyKey");
    if (key.empty()) return std::nullopt;
    return Binding{call.keys.bind(fmt::format("key {} {}", call.caller().credential, key)),
                   call.keys.bind(json::canonical(call.arguments))};
  }
};

std::optional<Decision<Answer>> answer_again(const projections::View& view,
                                             const std::optional<Binding>& binding) {
  auto first = binding ? projections::find_first_answer(view, binding->key) : std::nullopt;
  if (!binding || !first) return std::nullopt;
  if (first->arguments == binding->arguments) return Answer::from_body(std::move(first->answer));
  return std::unexpected(rules::Refusal{rules::Category::conflict, "IDEMPOTENCY_CONFLICT",
                                        "This idempotencyKey was used with other arguments.",
                                        "Use a new key for each new call, also after a refusal. "
                                        "Repeat a key only to repeat its call."});
}

}  // namespace

Decision<std::string> plan_settings(const Call& call, const projections::View& view) {
  SETTLED_TRY(check_changes(call, view));
  const rules::Plan plan =
      rules::plan(view, call.caller(), take_changes(call.arguments.at("changes")));
  json::Writer out;
  out.begin_object().key("ok").boolean(plan.ok()).key("changes").begin_array();
  for (const PlannedChange& change : plan.changes) write_planned(out, change);
  out.end_array().key("risk").string(name_of(plan.risk())).key("needsApproval").boolean(false);
  return out.end_object().take();
}

Decision<Decide> apply_settings(Call& call, const projections::View& view) {
  const std::optional<Binding> binding = Binding::of(call);
  // A repeat is answered as the first call was, even if its kinds have changed since.
  if (!binding || !projections::find_first_answer(view, binding->key)) {
    SETTLED_TRY(check_changes(call, view));
  }
  SETTLED_TRY(check_expected(call));
  auto note = note_of(call);
  SETTLED_TRY(note);

  return [binding, note = std::move(*note),
          requests = take_changes(std::move(call.arguments.at("changes")))](
             Turn& turn) mutable -> Decision<Answer> {
    if (auto again = answer_again(turn.view, binding)) return std::move(*again);
    rules::Plan plan = rules::plan(turn.view, turn.call.caller(), std::move(requests));
    refuse_stale(plan, turn.call.arguments.at("expected"));

    ledger::Event event = rules::record_of(plan);
    Answer answer = plan.ok() ? applied_answer(plan, turn.next_seq())
                              : stopped_answer(plan, event, turn.next_seq(), turn.call.trace);
    event.has_reason = !turn.call.text("reason").empty();
    event.has_ticket = !turn.call.text("ticket").empty();
    if (!note.empty()) event.add_part(PartType::note, note);
    const std::string first_answer =
        binding ? projections::idempotency_part(binding->key, {binding->arguments, answer.body})
                : "";
    if (binding) event.add_part(PartType::idempotency, first_answer);
    turn.record(std::move(event));
    return answer;
  };
}

}  // namespace settled::api
