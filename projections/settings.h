#pragma once

#include "ledger/rules/state.h"
#include "projections/store/rows.h"
#include "projections/view.h"

// Each key's current revision and config, and the list of its revisions. A deleted key keeps its
// row, so that a listing of the past finds it.
namespace settled::projections {

void fold_settings(const ledger::Event& event, RowWriter& rows);

rules::Resource find_setting(const View& view, std::string_view key);
void scan_settings(const View& view, std::string_view prefix, std::string_view from,
                   const rules::State::Visitor& visit);

// As a scan, of the keys that were altered after the event `since`, deleted ones too. Requires
// `prefix` to start with a kind and its slash.
void scan_altered_since(const View& view, Seq since, std::string_view prefix, std::string_view from,
                        const rules::State::Visitor& visit);

// What the event `revision` made of the key; nothing for revision 0.
rules::Resource read_revision(const View& view, std::string_view key, Seq revision);

}  // namespace settled::projections
