#pragma once

#include "api/capabilities/capability.h"
#include "ledger/rules/plan.h"

namespace settled::api {

// What the changes would do for the caller. Requires the form that check_changes asks for.
rules::Plan preview(const Call& call, const projections::View& view, json::Value changes);

// A whole object: the answer of plan_settings.
void write_plan(json::Writer& out, const Call& call, const projections::View& view,
                const rules::Plan& plan);

}  // namespace settled::api
