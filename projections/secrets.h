#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ledger/rules/plan.h"
#include "projections/view.h"

// Seals and opens secrets. They have no rows: each is a part of the event that entered it, and a
// mask's `ref`, "<seq>.<n>", names the n-th part after its key's config in that event.
namespace settled::projections {

// Seals the new secrets of a plan that will be the view's next event, and completes their masks.
void seal_secrets(const View& view, rules::Plan& plan);

// Nothing only after a fault.
std::optional<std::string> unseal_secret(const View& view, std::string_view key,
                                         std::string_view ref);

// A parcel is a secret sealed for one place, and given back in a mask's `ref` instead of being
// stored, so that a saved plan can carry it. This is the change's config with parcels.
json::Value config_with_parcels(const View& view, const rules::PlannedChange& change);

// Nothing unless this deployment made the parcel for this place.
std::optional<std::string> open_parcel(const View& view, std::string_view key,
                                       std::string_view pointer, std::string_view ref);

}  // namespace settled::projections
