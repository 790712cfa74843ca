#include "api/files/document.h"

#include <iconv.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ranges>

#include "api/files/formats.h"
#include "ledger/json/parse.h"
#include "ledger/json/write.h"

namespace settled::files {
namespace {

using namespace std::string_view_literals;

struct Encoding {
  std::string_view mark;
  const char* name;
};

// UTF-32LE's mark starts with UTF-16LE's.
constexpr std::array encodings{
    Encoding{"\xFF\xFE\0\0"sv, "UTF-32LE"}, Encoding{"\0\0\xFE\xFF"sv, "UTF-32BE"},
    Encoding{"\xFF\xFE", "UTF-16LE"},       Encoding{"\xFE\xFF", "UTF-16BE"},
    Encoding{"\xEF\xBB\xBF", "UTF-8"},      Encoding{"", "UTF-8"}};

Result<std::string> decode_text(std::string_view bytes) {
  const Encoding& encoding = *std::ranges::find_if(
      encodings, [bytes](const Encoding& each) { return bytes.starts_with(each.mark); });
  std::string source(bytes.substr(encoding.mark.size()));
  std::string text(source.size() * 3 / 2, '\0');
  char* in = source.data();
  char* out = text.data();
  std::size_t unread = source.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding.name);
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  text.resize(text.size() - room);

  static const RE2 carriage_return("\r\n?");
  RE2::GlobalReplace(&text, carriage_return, "\n");
  if (const std::size_t nul = text.find('\0'); unread > 0 || nul != std::string::npos) {
    return fail_at(line_at(text, nul),
                   fmt::format("This is not {} text; save the file as UTF-8", encoding.name));
  }
  return text;
}

Format format_of_text(std::string_view text) {
  static const RE2 toml(R"(\A(?:\s|#.*\n)*(?:\[\[?[ \t]*[A-Za-z_][\w. -]*\]|[\w."' \t-]+=))");
  static const RE2 json(R"(\A\s*(?:[{\[]|//|/\*))");
  if (RE2::PartialMatch(text, toml)) return Format::toml;
  return RE2::PartialMatch(text, json) ? Format::json : Format::yaml;
}

}  // namespace

std::optional<Format> format_named(std::string_view extension) {
  std::string name(extension);
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (name == "json") return Format::json;
  if (name == "yaml" || name == "yml") return Format::yaml;
  if (name == "toml") return Format::toml;
  return std::nullopt;
}

json::Value storable_number(std::string_view literal) {
  return json::parse(literal).value_or(json::Value());
}

std::size_t line_at(std::string_view text, std::size_t offset) {
  return std::ranges::count(text.substr(0, offset), '\n') + 1;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(text, '\n'))
    lines.emplace_back(line.begin(), line.end());
  return lines;
}

Result<> check_spaces(std::string_view line, std::size_t number) {
  static const RE2 misplaced(R"(^[ \t-]*(?:[\w.-]+ ?[:=]\x{A0}|[\w.-]+\x{A0}[:=]|\x{A0}))");
  if (!line.contains("\u00A0") || !RE2::PartialMatch(line, misplaced)) return {};
  return fail_at(number, "A no-break space (U+00A0) stands for a space; type that again");
}

std::unexpected<Error> fail_at(std::size_t line, std::string_view cause) {
  return fail("{} (line {})", cause, line);
}

Result<Document> read_document(std::string_view bytes, std::optional<Format> format) {
  const auto text = decode_text(bytes);
  SETTLED_TRY(text);
  if (text->starts_with("```")) return fail_at(1, "Remove the Markdown fence");
  if (!format) format = format_of_text(*text);
  if (format == Format::json) return read_json(*text);
  auto document = format == Format::yaml ? read_yaml(*text) : read_toml(*text);
  if (document && document->value.get_object().empty() && !text->contains("{}")) {
    document->notes.push_back({1, "A file with no settings is read as an empty config."});
  }
  return document;
}

Result<std::string> write_document(const json::Value& config, Format format) {
  if (format == Format::json) return json::indented(config) + '\n';
  return format == Format::yaml ? write_yaml(config) : write_toml(config);
}

}  // namespace settled::files
