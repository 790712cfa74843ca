#include "api/capabilities/revert_batch.h"

#include <algorithm>
#include <set>

#include "api/capabilities/change_settings.h"
#include "ledger/rules/catalog.h"

namespace settled::api {
namespace {

using projections::View;
using KeySet = std::set<std::string, std::less<>>;

void collect_refs(const json::Value& value, KeySet& refs) {
  if (rules::is_mask(value)) {
    refs.emplace(json::text(value, "ref"));
  } else if (value.is_object()) {
    for (const auto& member : value.get_object()) collect_refs(member.value(), refs);
  } else if (value.is_array()) {
    for (const json::Value& element : value.get_array()) collect_refs(element, refs);
  }
}

// A mask keeps only a secret that its resource still holds. A field with any other stays as it is.
void keep_current_secrets(const std::string& key, const Config& current, json::Value& wanted,
                          std::vector<Conflict>& conflicts) {
  KeySet held;
  if (current) collect_refs(*current, held);
  std::vector<std::string> lost;
  for (const Field& field : fields_of(wanted)) {
    KeySet needed;
    collect_refs(*field.value, needed);
    if (!std::ranges::all_of(needed, [&](const std::string& ref) { return held.contains(ref); }))
      lost.push_back(field.path);
  }
  for (const std::string& path : lost) {
    put_field(wanted, path, find_field(current, path));
    conflicts.push_back({key, path, 0, "SECRET_GONE",
                         "A secret that was replaced or removed cannot come back, so this field "
                         "stays as it is. A person can enter the secret again."});
  }
}

std::string_view why_not_revertible(std::string_view name, const rules::Kind& kind, bool removes) {
  if (name == rules::access_key_kind) {
    return removes ? "A key is revoked with revoke_key."
                   : "A revoked key never comes back. Make another with create_key.";
  }
  if (!kind.owner.empty()) return "This comes and goes with its project, agent or task.";
  return removes ? "This kind takes no delete." : "This kind takes no set.";
}

// The change that comes nearest to the target, if there is one.
std::optional<json::Object> change_towards(const View& now, const std::string& key,
                                           Reversal::Target target,
                                           std::vector<Conflict>& conflicts) {
  const std::string_view name = rules::kind_of(key);
  const auto kind = rules::find_kind(now, name);  // The same batch may bring a missing one back.
  Config& wanted = target.wanted;
  if (kind && !wanted && !kind->takes(rules::Op::remove) && kind->takes(rules::Op::set) &&
      kind->owner.empty()) {
    wanted.emplace(json::Object());
    conflicts.push_back({key, "", 0, "NOT_DELETABLE",
                         "This kind takes no delete. The nearest is to set it to its defaults."});
  }
  const rules::Op op = wanted ? rules::Op::set : rules::Op::remove;
  if (kind && (!kind->takes(op) || (wanted && !wanted->is_object()))) {
    conflicts.push_back(
        {key, "", 0, "NOT_REVERTIBLE", std::string(why_not_revertible(name, *kind, !wanted))});
    return std::nullopt;
  }
  json::Object change{{"kind", name}};
  if (!rules::id_of(key).empty()) change["id"] = rules::id_of(key);
  change["op"] = name_of(op);
  if (wanted) {
    keep_current_secrets(key, shown_config(now, key, target.current), *wanted, conflicts);
    change["config"] = std::move(*wanted);
  }
  return change;
}

// Says so if there are too many, with the keys of a first part that fits.
rules::Decision<> check_fits(const json::Array& changes, std::size_t most, bool has_more) {
  constexpr std::size_t most_bytes = 3'500'000;  // Leaves room in a request for `expected`.
  json::Array keys;
  std::size_t bytes = 0;
  for (const json::Value& change : changes) {
    bytes += json::compact(change).size() + json::text(change, "id").size();
    if (keys.size() == most || bytes > most_bytes) break;
    keys.emplace_back(rules::key_of(json::text(change, "kind"), json::text(change, "id")));
  }
  if (keys.size() == changes.size() && !has_more) return {};
  return std::unexpected(
      rules::Refusal{rules::Category::too_large,
                     "REVERT_TOO_LARGE",
                     "This revert does not fit one batch.",
                     "Revert in parts, narrowed by `kinds` or `keys`. data.keys is a first part.",
                     {{"maxChanges", most}, {"keys", std::move(keys)}}});
}

// Why a planned change has to be left out, if it has.
std::optional<Conflict> obstacle_to(const rules::PlannedChange& change,
                                    const KeySet& changed_later) {
  if (change.refusal) {
    return Conflict{change.key, "", 0, change.refusal->code, change.refusal->error, change.refusal};
  }
  for (const auto& implied : change.implied) {
    if (implied.action() != Action::remove || !changed_later.contains(implied.key)) continue;
    return Conflict{change.key, "", implied.previous, std::string(changed_later_code),
                    "Deleting it would also delete " + implied.key + ", which was changed later."};
  }
  return std::nullopt;
}

// Leaves out what the plan refuses or finds unchanged. Returns whether there was any.
bool leave_out_obstacles(RevertBatch& batch) {
  KeySet changed_later;
  for (const Conflict& conflict : batch.conflicts) {
    if (conflict.code == changed_later_code) changed_later.insert(conflict.key);
  }
  json::Array kept;
  for (std::size_t i = 0; i < batch.changes.size(); ++i) {
    if (auto obstacle = obstacle_to(batch.plan.changes[i], changed_later)) {
      batch.conflicts.push_back(std::move(*obstacle));
    } else if (batch.plan.changes[i].alters()) {
      kept.push_back(std::move(batch.changes[i]));
    }
  }
  std::swap(kept, batch.changes);
  return batch.changes.size() < kept.size();
}

// What no op can change may yet come or go with a fact or a member of the batch.
void forget_what_is_implied(RevertBatch& batch) {
  KeySet implied_keys;
  for (const rules::PlannedChange& change : batch.plan.changes) {
    for (const auto& implied : change.implied) implied_keys.insert(implied.key);
  }
  std::erase_if(batch.conflicts, [&](const Conflict& conflict) {
    return conflict.code == "NOT_REVERTIBLE" && implied_keys.contains(conflict.key);
  });
}

}  // namespace

rules::Decision<RevertBatch> batch_for(const Call& call, const View& now, Reversal reversal) {
  constexpr std::size_t most_agent_changes = 32;
  constexpr int most_rounds = 16;
  const std::size_t most = call.principal.is_agent() ? most_agent_changes : Reversal::most_targets;
  RevertBatch batch{.conflicts = std::move(reversal.conflicts)};
  for (auto& [key, target] : reversal.targets) {
    if (auto change = change_towards(now, key, std::move(target), batch.conflicts))
      batch.changes.emplace_back(std::move(*change));
  }
  if (reversal.is_cut_short || !check_fits(batch.changes, Reversal::most_targets, false))
    SETTLED_TRY(check_fits(batch.changes, most, true));

  // Leaving one change out may make another impossible. A chain that is longer than the rounds
  // shows as refusals in the plan.
  batch.plan = preview(call, now, batch.changes);
  for (int round = 0; round < most_rounds && leave_out_obstacles(batch); ++round)
    batch.plan = preview(call, now, batch.changes);
  SETTLED_TRY(check_fits(batch.changes, most, false));
  forget_what_is_implied(batch);
  std::ranges::sort(batch.conflicts, {}, [](const Conflict& each) {
    return std::tie(each.key, each.path, each.seq, each.code);
  });
  return batch;
}

}  // namespace settled::api
