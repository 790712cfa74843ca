#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "api/files/document.h"
#include "api/files/schema_types.h"

// Decides what each doubt of a document is. docs/files.md has the rules as a table.
namespace settled::files {

// What yes, no, on and off are where no schema says.
enum class SwitchWords : std::uint8_t { text, booleans };

// Whether the doubt is its text where no schema says. `field` is the nearest name above it.
bool is_text_by_default(const Doubt& doubt, std::string_view field, SwitchWords words);

// The types that may stand at a path of the document.
using TypesAt = std::function<Types(std::span<const std::string> path)>;

// A schema that was only just inferred from the same files decides, but is no one's word on what
// they mean: nothing turns into a number under it without a note.
enum class SchemaOrigin : std::uint8_t { stored, inferred };

// Puts each doubt's reading into the value, and notes those that a person might not expect. Fails
// where only a number may stand and the spelling gives no single one.
Result<> settle(Document& document, const TypesAt& allowed, SwitchWords words,
                SchemaOrigin origin = SchemaOrigin::stored);

// The same for a document that is one config. `schema` is null if none is known.
Result<> settle(Document& document, const json::Value& schema, SwitchWords words,
                SchemaOrigin origin = SchemaOrigin::stored);

}  // namespace settled::files
