#pragma once

#include <string_view>

#include "ledger/json/write.h"
#include "projections/view.h"

// What the answers about the past say of an event. Each writes into an open object.
namespace settled::api {

// `actor`: null for the operator and the server itself.
void write_actor(json::Writer& out, const projections::View& now, const ledger::Event& event);

// `reason`, `ticket` and `client`, from a note part, which may be empty.
void write_note(json::Writer& out, std::string_view note);

// `diff` and `diffTruncated`, between two revisions of a key as they may be shown today.
void write_revision_diff(json::Writer& out, const projections::View& now, std::string_view key,
                         const rules::Resource& before, const rules::Resource& after,
                         std::size_t max_entries);

}  // namespace settled::api
