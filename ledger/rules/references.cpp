#include "ledger/rules/references.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"

namespace settled::rules {
namespace {

// Reads each resource that could refer to a deleted one, once for the whole batch.
void check_orphans(const Batch& batch, std::span<PlannedChange> changes) {
  TextMap<Dependents> deleted;
  std::set<std::string_view> deleted_kinds;
  for (const PlannedChange& change : changes) {
    if (change.refusal || change.action != Action::remove) continue;
    deleted[change.key];
    deleted_kinds.insert(change.request.kind);
  }
  if (deleted.empty()) return;

  for (const NamedKind& referrer : list_kinds(batch.after)) {
    if (!referrer.kind->common_shape) continue;
    const json::Schema& schema = referrer.kind->common_shape->schema;
    if (std::ranges::none_of(schema.referenced_kinds(),
                             [&](const auto& target) { return deleted_kinds.contains(target); })) {
      continue;
    }
    batch.after.each(referrer.name, [&](std::string_view key, const Resource& resource) {
      std::set<std::string> targets;
      for (const json::Mark& mark :
           schema
               .validate(
                   open_config(batch.after, key, resource, batch.opening_of(referrer.name)).clear,
                   1)
               .marks) {
        if (mark.type == json::Mark::Type::reference) targets.insert(key_of(mark.kind, mark.id));
      }
      for (const std::string& target : targets) {
        if (const auto found = deleted.find(target); found != deleted.end()) {
          found->second.add(batch, key);
        }
      }
    });
  }
  for (PlannedChange& change : changes) {
    if (const auto found = deleted.find(change.key); found != deleted.end()) {
      found->second.refuse_if_any(change);
    }
  }
}

}  // namespace

std::vector<json::Issue> dangling_references(const State& state,
                                             std::span<const json::Mark> marks) {
  std::vector<json::Issue> issues;
  for (const json::Mark& mark : marks) {
    if (mark.type != json::Mark::Type::reference) continue;
    if (!mark.id.empty() && state.find(key_of(mark.kind, mark.id)).exists()) continue;
    issues.push_back({mark.path, "unknown_reference",
                      fmt::format("Expected the id of a resource of the kind {} that exists, or "
                                  "that this batch creates.",
                                  mark.kind)});
    if (issues.size() == max_config_issues) break;
  }
  return issues;
}

void check_references(const Batch& batch, std::span<PlannedChange> changes) {
  for (PlannedChange& change : changes) {
    if (change.refusal) continue;
    const auto issues = dangling_references(batch.after, change.marks);
    if (!issues.empty()) change.refuse(invalid_config(issues));
  }
  check_orphans(batch, changes);
}

void Dependents::add(const Batch& batch, std::string_view key) {
  ++count_;
  if (named_.size() < max_config_issues && may_read(batch.after, batch.caller, key)) {
    named_.emplace_back(key);
  }
}

void Dependents::refuse_if_any(PlannedChange& change) const {
  if (count_ == 0) return;
  change.refuse({Category::conflict,
                 "SETTINGS_IN_USE",
                 "Other resources depend on this one.",
                 "Change or delete those in data.usedBy first, or in the same batch.",
                 {{"count", count_}, {"usedBy", named_}}});
}

}  // namespace settled::rules
