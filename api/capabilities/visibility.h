#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/log/event.h"
#include "ledger/rules/caller.h"
#include "ledger/rules/refusal.h"
#include "ledger/rules/state.h"

// How much of the history a caller may see: what they may read today.
namespace settled::api {

bool sees_change(const rules::State& now, const rules::Caller& caller, const ledger::Event& event,
                 const ledger::Change& change);

// A reason, like an envelope, speaks of every change of its batch.
bool sees_whole_event(const rules::State& now, const rules::Caller& caller,
                      const ledger::Event& event);

// Of the keys that a kind has or had. `some` may also turn out to be none or all.
enum class Sight : std::uint8_t { none, some, all };
Sight sight_of(const rules::State& now, const rules::Caller& caller, std::string_view kind);

bool sees_everything(const rules::Caller& caller);

// What the reachable keys of a kind with ids start with. In order and without overlap, so that a
// narrow key never pays for the rest of a large kind.
std::vector<std::string> reachable_prefixes(const rules::Caller& caller, std::string_view kind);

rules::Refusal key_unreadable();

}  // namespace settled::api
