#pragma once

#include <cstdint>
#include <string_view>

#include "projections/store/rows.h"
#include "projections/view.h"

// The order in which projects were reported, which is the order of their listings.
namespace settled::projections {

void fold_projects(const ledger::Event& event, RowWriter& rows);

std::uint64_t project_rank(const View& view, std::string_view id);

}  // namespace settled::projections
