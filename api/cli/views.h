#pragma once

#include <cstdio>
#include <span>
#include <string>
#include <string_view>

#include "api/cli/terminal.h"
#include "ledger/json/value.h"

// The parts of answers that several commands show to people. Absent members are left out.
namespace settled::api {

// The member `name`: a string as it is, absent or null as nothing, and all else as JSON.
std::string field_text(const json::Value& value, std::string_view name);

// The strings of an array, with commas between them.
std::string comma_list(const json::Array& names);

// The first twenty with commas between them, and how many more there are.
std::string abridged_list(std::span<const std::string> names);

// A config or a part of one as JSON, but with each mask as <secret …>.
std::string shown_compact(const json::Value& value);
std::string shown_indented(const json::Value& value);

// The key of a change or, where its id was malformed, what is known of it.
std::string change_label(const json::Value& change);

Phrase risk_phrase(std::string_view risk);

// Of an event, a proposal or a decision: who, and by which way.
std::string author_of(const json::Value& event);

// Its reason, ticket and comment, each on a line.
void show_notes(std::FILE* stream, const json::Value& event);
void show_decision(std::FILE* stream, const json::Value& decision);

// One entry of a plan, or of an event's `applied`: its action and risk, then its diff and effects,
// or its refusal. An import adds `file` to an entry, which a refusal then names.
void show_change(std::FILE* stream, std::string_view margin, const json::Value& change);

// What the act of an applied entry gave, if anything.
void show_act_result(std::FILE* stream, std::string_view margin, const json::Value& change);

// The changes of a stopped batch that were not refused themselves. The server also lists every
// refused change but the first as skipped.
void show_skipped(std::FILE* stream, const json::Array& skipped, const json::Array& refused);

// The error, the hint and every issue; for a stopped batch, those of each refused change.
void show_refusal(std::FILE* stream, const json::Value& refusal);

}  // namespace settled::api
