#include "api/capabilities/change_settings.h"

#include <algorithm>
#include <set>

#include "api/capabilities/acts.h"
#include "api/capabilities/change_arguments.h"
#include "api/capabilities/gate.h"
#include "api/capabilities/handlers.h"
#include "api/capabilities/wire.h"
#include "ledger/json/pointer.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/masks.h"
#include "projections/secrets.h"

namespace settled::api {
namespace {

using rules::Decision;
using rules::PlannedChange;

// A batch that redefines a kind may make a secret of what is still stored in clear.
void write_masked_diff(json::Writer& out, const PlannedChange& change, bool kind_is_redefined) {
  if (!kind_is_redefined || !change.alters() || !change.current.value().exists()) {
    write_diff(out, change.masked_diff());
    return;
  }
  json::Value before = json::parse_trusted(change.current.value().config);
  rules::mask_clear_secrets(*change.kind, before);
  // Without a ref, such a mask could equal that of the new secret, and drop out of the diff.
  json::walk(before, [](json::Value& value, const json::Place& /*place*/) {
    if (rules::is_mask(value)) value.as_object().emplace("ref", "unsealed");
    return json::Walk::descend;
  });
  write_diff(out, rules::diff_configs(
                      &before, change.masked_after ? &*change.masked_after : change.after()));
}

// Writes into an open object.
void write_planned(json::Writer& out, const PlannedChange& change, bool kind_is_redefined) {
  write_identity(out, change.key);
  out.key("op").string(name_of(change.request.op));
  // Any other act is the caller's unchecked text.
  if (change.kind && change.kind->acts.contains(change.request.act)) {
    out.key("act").string(change.request.act);
  }
  if (!change.refusal) out.key("action").string(name_of(change.action));
  if (change.current) write_hash(out, "currentHash", *change.current);
  write_masked_diff(out, change, kind_is_redefined);
  write_effects(out, change.effects, change.risk);
  write_implied(out, change);
  if (change.refusal) {
    write_refusal(out.key("refusal").begin_object(), *change.refusal);
    out.end_object();
  }
}

}  // namespace

rules::Plan preview(const Call& call, const projections::View& view, json::Value changes) {
  return rules::plan(view, call.caller(), take_changes(std::move(changes), view),
                     call.operator_rules, rules::Purpose::preview);
}

void write_plan(json::Writer& out, const Call& call, const projections::View& view,
                const rules::Plan& plan) {
  std::set<std::string_view> redefined;
  for (const PlannedChange& change : plan.changes) {
    if (change.request.kind == rules::definition_kind) redefined.insert(change.request.id);
  }
  out.begin_object().key("ok").boolean(plan.ok()).key("changes").begin_array();
  for (const PlannedChange& change : plan.changes) {
    write_planned(out.begin_object(), change, redefined.contains(change.request.kind));
    if (json::flag(call.arguments, "seal") && !change.refusal && change.masked_after) {
      out.key("config").value(projections::config_with_parcels(view, change));
    }
    out.end_object();
  }
  out.end_array().key("risk").string(name_of(plan.risk()));
  write_requirement(
      out, rules::ChangeControl::of(view)->require(call.caller(), plan, call.operator_rules));
  out.end_object();
}

Decision<std::string> plan_settings(const Call& call, const projections::View& view) {
  SETTLED_TRY(check_changes(call, view));
  json::Writer out;
  write_plan(out, call, view, preview(call, view, call.arguments.at("changes")));
  return out.take();
}

Decision<Decide> apply_settings(Call& call, const projections::View& view) {
  auto made = Submission::of(call);
  SETTLED_TRY(made);
  // A repeat is answered as the first call was, even if its kinds have changed since.
  if (!made->first_answer(view)) SETTLED_TRY(check_changes(call, view));
  auto taken = take_changes(std::move(call.arguments.at("changes")), view);
  SETTLED_TRY(check_expected(call, taken));

  return [submission = std::move(*made),
          requests = std::move(taken)](Turn& turn) mutable -> Decision<Answer> {
    if (auto first = submission.first_answer(turn.view)) return std::move(*first);
    const bool acts = std::ranges::count(requests, rules::Op::act, &rules::ChangeRequest::op) > 0;
    std::vector<rules::ChangeRequest> again;
    if (acts) again = requests;
    rules::Plan plan = plan_expected(turn, std::move(requests));
    if (auto answer = pass_gate(turn, plan, submission)) return std::move(*answer);
    if (acts && plan.ok()) {
      return begin_acts(turn, std::move(plan), std::move(again), std::move(submission));
    }
    return conclude(turn, plan, submission);
  };
}

}  // namespace settled::api
