#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "projections/store/rows.h"
#include "projections/view.h"

// Counts the events that altered something, without visiting them.
namespace settled::projections {

void fold_activity(const ledger::Event& event, RowWriter& rows);

using CountsByRisk = std::array<std::uint64_t, names<Risk>.size()>;

// Is asked about a kind, or about the key of a policy, since each of those has its own readers.
using AreaTest = std::function<bool(std::string_view area)>;

// For each two neighbours among the rising `bounds`: the events after the first and up to the
// second, by the highest risk of what they altered. With `counts`, only changes in the areas for
// which it holds are taken into account.
std::vector<CountsByRisk> count_activity(const View& view, std::span<const Seq> bounds,
                                         const AreaTest& counts);

}  // namespace settled::projections
