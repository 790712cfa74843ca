#include "api/cli/terminal.h"

#include <fmt/core.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "ledger/json/write.h"

namespace settled::api {
namespace {

struct CodePoint {
  std::uint32_t value;
  std::size_t bytes;
};

bool continues_code_point(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

// Of a text that is not empty. Has no bytes if the text does not start with UTF-8.
CodePoint first_code_point(std::string_view text) {
  constexpr CodePoint malformed{.value = 0xFFFD, .bytes = 0};
  constexpr std::array<std::uint32_t, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {.value = lead, .bytes = 1};
  if (length == 1 || length > 4 || length > text.size()) return malformed;
  std::uint32_t value = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!continues_code_point(byte)) return malformed;
    value = (value << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  const bool surrogate = value >= 0xD800 && value <= 0xDFFF;
  if (value < least_of_length.at(length) || value > 0x10FFFF || surrogate) return malformed;
  return {.value = value, .bytes = length};
}

bool steers_terminal(std::uint32_t c) {
  const bool control = c < 0x20 || (c >= 0x7F && c <= 0x9F);
  const bool direction_mark = c == 0x061C || c == 0x200E || c == 0x200F;
  const bool separator_or_override = c >= 0x2028 && c <= 0x202E;
  const bool isolate = c >= 0x2066 && c <= 0x2069;
  return control || direction_mark || separator_or_override || isolate;
}

std::size_t printed_width(std::string_view text) {
  const std::string shown = printable(text);
  return shown.size() - std::ranges::count_if(shown, continues_code_point);
}

bool shows_colour(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* term = std::getenv("TERM");
  if (no_colour != nullptr && *no_colour != '\0') return false;
  if (term != nullptr && std::string_view(term) == "dumb") return false;
  return isatty(fileno(stream)) == 1;
}

int graphic_rendition(Tone tone) {
  switch (tone) {
    case Tone::plain:
      return 0;
    case Tone::strong:
      return 1;
    case Tone::faint:
      return 2;
    case Tone::bad:
      return 31;
    case Tone::good:
      return 32;
    case Tone::warning:
      return 33;
  }
  std::unreachable();
}

// A failed write shows in ferror(), which main() reads at the end.
void write_to_terminal(std::FILE* stream, std::string_view text) {
  // Keeps results and remarks in order when both go to one file.
  if (stream == stderr) (void)std::fflush(stdout);
  (void)std::fwrite(text.data(), 1, text.size(), stream);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const CodePoint next = first_code_point(text);
    if (next.bytes == 0 || steers_terminal(next.value)) {
      shown += fmt::format("\\u{:04x}", next.value);
    } else {
      shown += text.substr(0, next.bytes);
    }
    text.remove_prefix(std::max<std::size_t>(next.bytes, 1));
  }
  return shown;
}

void print_line(std::FILE* stream, const Line& line) {
  const bool coloured = shows_colour(stream);
  std::string shown;
  for (const auto& [text, tone] : line) {
    shown += coloured && tone != Tone::plain
                 ? fmt::format("\x1b[{}m{}\x1b[0m", graphic_rendition(tone), printable(text))
                 : printable(text);
  }
  write_to_terminal(stream, shown + '\n');
}

void print_block(std::FILE* stream, std::string_view margin, std::string_view text, Tone tone) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    print_line(stream, {{fmt::format("{}{}", margin, line), tone}});
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

void print_table(const std::vector<std::string>& headings, const std::vector<Line>& rows) {
  Line top;
  std::vector<std::size_t> widths;
  for (const std::string& heading : headings) {
    top.push_back({heading, Tone::strong});
    widths.push_back(heading.size());
  }
  for (const Line& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths.at(column) = std::max(widths.at(column), printed_width(row[column].text));
    }
  }
  const auto print_row = [&widths](Line row) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      row[column].text.append(widths[column] - printed_width(row[column].text) + 2, ' ');
    }
    print_line(stdout, row);
  };
  print_row(top);
  std::ranges::for_each(rows, print_row);
}

void print_json(const json::Value& value) { print_line(stdout, {{json::compact(value)}}); }

void print_problem(std::string_view message) {
  print_line(stderr, {{"settled: ", Tone::bad}, {std::string(message)}});
}

bool confirm(std::string_view question) {
  write_to_terminal(stderr, fmt::format("{} [y/N] ", printable(question)));
  std::string reply;
  if (!std::getline(std::cin, reply)) print_line(stderr);
  return strcasecmp(reply.c_str(), "y") == 0 || strcasecmp(reply.c_str(), "yes") == 0;
}

}  // namespace settled::api
