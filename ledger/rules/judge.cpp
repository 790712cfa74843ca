#include "ledger/rules/judge.h"

#include <algorithm>

#include "ledger/json/parse.h"
#include "ledger/json/pointer.h"
#include "ledger/json/write.h"
#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/change_control.h"
#include "ledger/rules/change_secrets.h"
#include "ledger/rules/config_checks.h"
#include "ledger/rules/ids.h"

namespace settled::rules {
namespace {

const NamedCheck& check_of(const PlannedChange& change) {
  static constexpr NamedCheck none;
  return change.shape->check != nullptr ? *change.shape->check : none;
}

// Finds what is stored, if the caller may know.
Decision<> read_current(const Batch& batch, PlannedChange& change) {
  const Kind& kind = *change.kind;
  if (auto readable = check_read(batch.after, batch.caller, kind, change.key); !readable) {
    // No role would help an agent with such a kind, so that is what it is told.
    if (kind.writers == Writers::anyone) return readable;
    SETTLED_TRY(check_write(batch.after, batch.caller, kind, batch.operator_rules));
    return readable;
  }
  SETTLED_TRY(
      check_addressable(batch.after, kind, change.request.id, change.request.op == Op::set));
  change.current = batch.before.find(change.key);
  return {};
}

// `issues` are what the schema says. Some kinds report them before the right to write.
Decision<> check_right_and_form(const Batch& batch, PlannedChange& change,
                                std::span<const json::Issue> issues, std::string_view part) {
  const Kind& kind = *change.kind;
  const bool schema_comes_first = kind.ids == IdForm::policy || !kind.owner.empty();
  if (issues.empty() || !schema_comes_first) {
    SETTLED_TRY(check_write(batch.after, batch.caller, kind, batch.operator_rules));
    if (const auto admit = check_of(change).admit) SETTLED_TRY(admit(batch, change));
  }
  if (!issues.empty()) return std::unexpected(invalid_config(issues, part));
  return {};
}

// Steps that are each harmless, such as a delete and then a create with a lower value, can add up
// to a change that needs approval. So a run of unapproved changes is also weighed as one, from the
// last revision that was approved, or that someone made whom no rule holds.
void weigh_against_baseline(const Batch& batch, PlannedChange& change) {
  const auto threshold = ChangeControl::of(batch.before)->approval_from(batch.caller, change.key);
  const auto needs_approval = [&](const EffectRule& rule) {
    return threshold && rule.risk >= *threshold;
  };
  if (std::ranges::none_of(change.shape->effects, needs_approval)) return;
  const Resource& current = change.current.value();
  change.baseline = current.baseline == 0 && current.exists() ? current.revision : current.baseline;
  if (current.baseline == 0) return;

  const Resource start = batch.before.find_revision(change.key, current.baseline);
  if (!start.exists() || start.config == change.config) return;
  const json::Value before = json::parse_trusted(start.config);
  const json::Value* after = change.masked_after ? &*change.masked_after : change.after();
  for (const EffectRule& rule : change.shape->effects) {
    if (needs_approval(rule) && rule.when.holds(&before, after))
      change.raise(rule.effect, rule.risk);
  }
}

Decision<> weigh(const Batch& batch, PlannedChange& change, Action action) {
  change.action = action;
  change.risk = change.kind->base_risk;
  for (const EffectRule& rule : change.shape->effects) {
    if (rule.when.holds(change.before(), change.after())) change.raise(rule.effect, rule.risk);
  }
  if (!change.shape->effects.empty()) weigh_against_baseline(batch, change);
  const auto each = check_of(change).each;
  return each != nullptr ? each(batch, change) : Decision<>();
}

Decision<> judge_set(const Batch& batch, PlannedChange& change, const Decision<>& readable) {
  ChangeSecrets secrets(batch, change);
  if (readable) {
    SETTLED_TRY(secrets.restore_masks());
    if (const auto complete = check_of(change).complete) complete(change);
  }
  auto validation = normalise_config(*change.shape, change.request.config, change.config);
  SETTLED_TRY(validation);
  // Secrets go before every issue, because an issue's path repeats members' names.
  SETTLED_TRY(secrets.find(validation->marks));
  std::vector<json::Issue> nuls = find_nuls(change.request.config, change.config);
  secrets.veil(nuls);
  if (!nuls.empty()) return std::unexpected(invalid_config(nuls));
  if (!readable) return readable;

  secrets.veil(validation->issues);
  SETTLED_TRY(check_right_and_form(batch, change, validation->issues, "/config"));
  change.marks = std::move(validation->marks);
  secrets.veil(change.marks);
  const auto redirects = secrets.mask();
  SETTLED_TRY(redirects);
  if (change.current->config == change.config) return {};
  SETTLED_TRY(weigh(batch, change, change.current->exists() ? Action::update : Action::create));
  if (*redirects) change.raise("redirects-secret", Risk::critical);
  return {};
}

Decision<> judge_delete(const Batch& batch, PlannedChange& change) {
  SETTLED_TRY(check_right_and_form(batch, change, {}, ""));
  if (!change.current->exists()) return {};
  if (may_hold_masks(change.current->config) && !change.shape->effects.empty()) {
    change.clear_before = open_config(batch.before, change.key, *change.current,
                                      batch.opening_of(change.request.kind))
                              .clear;
  }
  return weigh(batch, change, Action::remove);
}

Decision<> judge_act(const Batch& batch, PlannedChange& change, const Decision<>& readable) {
  json::Value& args = change.request.config;
  const auto secrets = find_secrets(args, {}, SecretNames::count, max_config_issues);
  if (!secrets.empty()) return std::unexpected(secret_refused(secrets, "/args"));
  const std::vector<json::Issue> nuls = find_nuls(args, json::canonical(args));
  if (!nuls.empty()) return std::unexpected(invalid_config(nuls, "/args"));
  if (!readable) return readable;
  if (!change.current->exists()) return std::unexpected(nothing_stored());

  const Act& act = change.kind->acts.at(change.request.act);
  SETTLED_TRY(check_right_and_form(batch, change, act.args.validate(args, max_config_issues).issues,
                                   "/args"));
  change.action = Action::act;
  change.risk = change.kind->base_risk;
  change.raise(act.effect, act.risk);
  return {};
}

}  // namespace

Decision<> identify(const State& state, PlannedChange& change) {
  ChangeRequest& request = change.request;
  change.kind = find_kind(state, request.kind);
  if (const auto label = secret_in_text(request.id)) {
    request.id.clear();
    change.key = request.kind;
    return std::unexpected(secret_refused({{SecretPlace{"/id", std::string(*label)}}}, ""));
  }
  if (!change.kind) return std::unexpected(kind_unavailable());
  const auto shape = change.kind->shape_of(request.id);
  SETTLED_TRY(shape);
  change.shape = *shape;
  change.key_is_sound = true;
  if (request.op != Op::set || change.kind->id_parts.empty()) return {};
  const std::string carried = carried_id(*change.kind, request.config);
  if (carried.empty() || carried == request.id) return {};
  return std::unexpected(
      invalid_id("The config names another resource. Make the two agree, or leave `id` out."));
}

Decision<> judge(const Batch& batch, PlannedChange& change) {
  const Op op = change.request.op;
  if (!change.kind->takes(op) && !batch.caller.is_trusted()) {
    return std::unexpected(kind_unavailable());
  }
  Decision<> readable = read_current(batch, change);
  if (op == Op::set) return judge_set(batch, change, readable);
  if (op == Op::act) return judge_act(batch, change, readable);
  if (!readable) return readable;
  return judge_delete(batch, change);
}

}  // namespace settled::rules
