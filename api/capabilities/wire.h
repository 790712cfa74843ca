#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "ledger/json/diff.h"
#include "ledger/json/schema.h"
#include "ledger/json/write.h"
#include "ledger/rules/plan.h"

// The members that several answers share. Each writes into an open object.
namespace settled::api {

// A page also ends with the entry that brings it to this size, so that it fits an agent's context.
inline constexpr std::size_t page_bytes = 200'000;

void write_identity(json::Writer& out, std::string_view key);  // kind, id, key
void write_hash(json::Writer& out, std::string_view name, const rules::Resource& resource);
// A whole object: an entry of get_settings' `resources`.
void write_resource(json::Writer& out, std::string_view key, const rules::Resource& resource,
                    std::string_view hash);
void write_diff(json::Writer& out, const json::Diff& diff);  // diff, diffTruncated
void write_effects(json::Writer& out, std::span<const std::string_view> effects, Risk risk);
void write_implied(json::Writer& out,
                   const rules::PlannedChange& change);  // alsoCreates, alsoDeletes
void write_text_or_null(json::Writer& out, std::string_view name, std::string_view text);

// The issue for a name that is no kind of this tenant, which lists those that are.
json::Issue unknown_kind(const rules::State& state, std::string pointer);

}  // namespace settled::api
