#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/json/value.h"

// All that the client commands print goes through here, so that users' text cannot move the
// cursor, retitle a window, start a line of its own or reorder what stands beside it.
namespace settled::api {

// `text` with control characters (C0, DEL, C1), line separators, bidirectional controls and bytes
// that are not UTF-8 written as \uXXXX. JSON on one line stays JSON, with the same meaning.
std::string printable(std::string_view text);

enum class Tone : std::uint8_t { plain, strong, faint, good, warning, bad };

struct Phrase {
  std::string text;
  Tone tone = Tone::plain;
};
using Line = std::vector<Phrase>;

// Tones show only on a terminal, and not under NO_COLOR or TERM=dumb.
void print_line(std::FILE* stream, const Line& line = {});

// Prints each line of `text`, which is JSON of ours, after `margin`.
void print_block(std::FILE* stream, std::string_view margin, std::string_view text,
                 Tone tone = Tone::plain);

// Aligns the rows, one phrase a column, under their headings on stdout.
void print_table(const std::vector<std::string>& headings, const std::vector<Line>& rows);

// One line on stdout.
void print_json(const json::Value& value);

// "settled: <message>" on stderr.
void print_problem(std::string_view message);

// Asks on stderr and reads stdin. Only "y" and "yes" agree.
bool confirm(std::string_view question);

}  // namespace settled::api
