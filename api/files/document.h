#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/error.h"
#include "ledger/json/value.h"

// Settings files as JSON. No message here quotes a file: values and names alike may be secrets.
namespace settled::files {

enum class Format : std::uint8_t { json, yaml, toml };

// For "json", "yaml", "yml" or "toml", in any case.
std::optional<Format> format_named(std::string_view extension);

// How an unquoted value is written, if that leaves its type open.
enum class Spelling : std::uint8_t {
  number,         // 12, 1.5: text only where a schema wants text.
  switch_word,    // yes, no, on, off
  trailing_zero,  // 1.10, 0.50, 2.0
  notation,       // 0x1F, 0o17, 0b11, 1_000, 1e3
  leading_mark,   // 010, +47
  unstorable,     // .inf, nan, 2^53 and beyond
};

// An unquoted value that may be meant as its text, or as a number or a boolean.
struct Doubt {
  std::string pointer;
  std::size_t line = 0;
  Spelling spelling = Spelling::number;
  std::string text;
  json::Value typed;  // Null if it has no one value that JSON can hold.
};

// A reading that the user should hear of.
struct Note {
  std::size_t line = 0;
  std::string_view cause;  // A literal.
};

struct Document {
  json::Value value;  // An object. Each doubt stands in it as its text until settle() decides.
  std::vector<Doubt> doubts;
  std::vector<Note> notes;
};

// Reads UTF-8, or UTF-16 or UTF-32 with a byte order mark, with any line endings. Without a
// `format`, the first line that is no comment tells it. A failure names the cause and the line.
Result<Document> read_document(std::string_view bytes, std::optional<Format> format);

// Text that read_document() and settle() make `config` of again, under any schema that it fits.
// Fails for a null in TOML.
Result<std::string> write_document(const json::Value& config, Format format);

}  // namespace settled::files
