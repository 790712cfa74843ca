#pragma once

#include <span>
#include <string_view>

#include "ledger/rules/plan.h"

namespace settled::rules {

// What a check may look at.
struct Batch {
  const State& before;
  const State& after;  // With the changes that are written so far.
  const Caller& caller;
};

// A rule of a built-in kind that its data cannot express. It sees only changes that alter a
// resource and fit their schema, and may raise effects or refuse.
struct NamedCheck {
  std::string_view name;
  Decision<> (*each)(const Batch&, PlannedChange&) = nullptr;            // Before it is written.
  void (*all)(const Batch&, std::span<PlannedChange* const>) = nullptr;  // Once all are written.
};

// nullptr for an empty name. Requires a known one otherwise.
const NamedCheck* find_named_check(std::string_view name);

// definition_checks.cpp
Decision<> check_definition(const Batch& batch, PlannedChange& change);
void check_definitions_in_use(const Batch& batch, std::span<PlannedChange* const> changes);

// member_checks.cpp
Decision<> check_owner_change(const Batch& batch, PlannedChange& change);
void check_membership(const Batch& batch, std::span<PlannedChange* const> changes);

// platform_checks.cpp
Decision<> check_branding_images(const Batch& batch, PlannedChange& change);

// policy_checks.cpp
Decision<> check_approval_rules(const Batch& batch, PlannedChange& change);
Decision<> check_moderation_template(const Batch& batch, PlannedChange& change);

}  // namespace settled::rules
