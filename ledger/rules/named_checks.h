#pragma once

#include <span>
#include <string_view>

#include "ledger/rules/masks.h"
#include "ledger/rules/plan.h"

namespace settled::rules {

// What a check may look at.
struct Batch {
  bool redefines(std::string_view kind) const;

  // How this batch may look at the stored secrets of a kind.
  Opening opening_of(std::string_view kind) const;

  const State& before;
  const State& after;  // With the changes that are written so far.
  const Caller& caller;
  const OperatorRules& operator_rules;
  Purpose purpose;
};

// Rules of a built-in kind that its data cannot express. Each step is optional.
struct NamedCheck {
  std::string_view name;

  // Before the schema: adds to a config what it takes over from the stored one.
  void (*complete)(PlannedChange&) = nullptr;

  // Part of the right to write, so it also sees a change that would alter nothing. The config fits
  // its schema only in kinds that report issues first.
  Decision<> (*admit)(const Batch&, PlannedChange&) = nullptr;

  // These see only changes that alter a resource and fit their schema, and may raise effects or
  // refuse: each before it is written, and all, in call order, once the whole batch is.
  Decision<> (*each)(const Batch&, PlannedChange&) = nullptr;
  void (*all)(const Batch&, std::span<PlannedChange* const>) = nullptr;
};

// nullptr for an empty name. Requires a known one otherwise.
const NamedCheck* find_named_check(std::string_view name);

// Each from the file of its name.
std::span<const NamedCheck> branding_checks();
std::span<const NamedCheck> control_checks();  // change_control.cpp
std::span<const NamedCheck> definition_checks();
std::span<const NamedCheck> member_checks();
std::span<const NamedCheck> policy_checks();
std::span<const NamedCheck> project_checks();
std::span<const NamedCheck> provider_checks();
std::span<const NamedCheck> webhook_checks();

}  // namespace settled::rules
