#pragma once

#include "ledger/log/event.h"
#include "ledger/rules/caller.h"
#include "ledger/rules/state.h"

// How much of the history a caller may see: what they may read today.
namespace settled::api {

bool sees_change(const rules::State& now, const rules::Caller& caller, const ledger::Event& event,
                 const ledger::Change& change);

// A reason, like an envelope, speaks of every change of its batch.
bool sees_whole_event(const rules::State& now, const rules::Caller& caller,
                      const ledger::Event& event);

}  // namespace settled::api
