#include "api/files/yaml_events.h"

#include <re2/re2.h>
#include <yaml.h>

#include <algorithm>
#include <memory>

#include "api/files/formats.h"
#include "ledger/check.h"
#include "ledger/json/parse.h"

namespace settled::files {
namespace {

struct YamlStream {
  std::vector<YamlEvent> events;
  std::vector<bool> is_scalar_line;  // By line from 0: whether a scalar from above runs into it.
};

std::string yaml_text(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// libyaml's problems and contexts are constants, which quote nothing.
std::unexpected<Error> yaml_failure(const yaml_parser_t& parser, std::string_view text) {
  const std::string_view problem = parser.problem != nullptr ? parser.problem : "out of memory";
  if (parser.error == YAML_READER_ERROR) {
    return fail_at(line_at(text, parser.problem_offset),
                   fmt::format("Not valid YAML: {}", problem));
  }
  const std::size_t line = parser.problem_mark.line + 1;
  std::string_view rest = text;
  for (std::size_t above = 1; above < line; ++above) rest.remove_prefix(rest.find('\n') + 1);
  if (rest.substr(0, rest.find_first_not_of(" \t")).contains('\t') &&
      (problem.contains("tab") || problem.contains("cannot start any token"))) {
    return fail_at(line, "Not valid YAML: indent with spaces, not tabs");
  }
  std::string cause = fmt::format("Not valid YAML: {}", problem);
  if (parser.context != nullptr) cause += fmt::format(" {}", parser.context);
  if (parser.context != nullptr && parser.context_mark.line + 1 != line) {
    cause += fmt::format(" from line {}", parser.context_mark.line + 1);
  }
  return fail("{} (line {}, column {})", cause, line, parser.problem_mark.column + 1);
}

std::optional<YamlEvent> node_event(const yaml_event_t& event) {
  using enum YamlEvent::Type;
  const std::size_t line = event.start_mark.line + 1;
  const auto& data = event.data;
  switch (event.type) {
    case YAML_SCALAR_EVENT:
      return YamlEvent{.type = scalar,
                       .plain = data.scalar.style == YAML_PLAIN_SCALAR_STYLE,
                       .line = line,
                       .text = {data.scalar.value, data.scalar.value + data.scalar.length},
                       .anchor = yaml_text(data.scalar.anchor),
                       .tag = yaml_text(data.scalar.tag)};
    case YAML_ALIAS_EVENT:
      return YamlEvent{.type = alias, .line = line, .anchor = yaml_text(data.alias.anchor)};
    case YAML_SEQUENCE_START_EVENT:
      return YamlEvent{.type = sequence,
                       .line = line,
                       .anchor = yaml_text(data.sequence_start.anchor),
                       .tag = yaml_text(data.sequence_start.tag)};
    case YAML_MAPPING_START_EVENT:
      return YamlEvent{.type = mapping,
                       .line = line,
                       .anchor = yaml_text(data.mapping_start.anchor),
                       .tag = yaml_text(data.mapping_start.tag)};
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
      return YamlEvent{.type = end, .line = line};
    default:
      return std::nullopt;
  }
}

Result<YamlStream> parse_stream(std::string_view text) {
  yaml_parser_t parser;
  SETTLED_CHECK(yaml_parser_initialize(&parser) == 1);
  const std::unique_ptr<yaml_parser_t, decltype(&yaml_parser_delete)> parser_owner(
      &parser, yaml_parser_delete);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()),
                               text.size());
  YamlStream stream;
  std::size_t depth = 0;
  while (true) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) return yaml_failure(parser, text);
    const std::unique_ptr<yaml_event_t, decltype(&yaml_event_delete)> event_owner(
        &event, yaml_event_delete);
    if (event.type == YAML_STREAM_END_EVENT) return stream;
    std::optional<YamlEvent> node = node_event(event);
    if (!node) continue;
    if (node->type == YamlEvent::Type::scalar) {
      stream.is_scalar_line.resize(std::max(stream.is_scalar_line.size(), node->line), false);
      stream.is_scalar_line.resize(
          std::max(node->line, event.end_mark.line + (event.end_mark.column > 0 ? 1 : 0)), true);
    } else if (node->type == YamlEvent::Type::end) {
      --depth;
    } else if (node->type != YamlEvent::Type::alias && ++depth > json::max_document_depth) {
      return fail_at(node->line, too_deep);
    }
    stream.events.push_back(std::move(*node));
  }
}

// YAML allows tabs on a blank line, before a comment and after a dash, and libyaml does not. Takes
// them out, except on lines where they may be a scalar's content.
std::string without_idle_tabs(std::string_view text, const std::vector<bool>& is_scalar_line) {
  static const RE2 leading_tabs(R"(^( *)\t[ \t]*(#|$))");
  static const RE2 tab_after_dash(R"(^( *-)\t)");
  std::string mended;
  const std::vector<std::string_view> lines = lines_of(text);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    std::string line(lines[index]);
    const bool is_content = index < is_scalar_line.size() && is_scalar_line[index];
    if (line.contains('\t') && (!is_content || line.starts_with('\t'))) {
      RE2::Replace(&line, leading_tabs, R"(\1\2)");
      RE2::Replace(&line, tab_after_dash, R"(\1 )");
    }
    mended.append(index > 0 ? "\n" : "").append(line);
  }
  return mended;
}

}  // namespace

Result<std::vector<YamlEvent>> parse_yaml_events(std::string_view text) {
  for (const std::string_view separator : {"\u0085", "\u2028", "\u2029"}) {
    if (const std::size_t at = text.find(separator); at != std::string_view::npos) {
      return fail_at(line_at(text, at),
                     "U+0085, U+2028 and U+2029 end a line in YAML 1.1 and not in 1.2; remove the "
                     "character, or write it as \\u2028 in double quotes");
    }
  }
  auto stream = parse_stream(text);
  if (!stream && text.contains('\t')) {
    stream = parse_stream(without_idle_tabs(text, {}));
    if (stream) stream = parse_stream(without_idle_tabs(text, stream->is_scalar_line));
  }
  // To YAML a no-break space is a letter, so the file may parse and mean something else.
  const std::vector<std::string_view> lines = lines_of(text);
  if (stream) stream->is_scalar_line.resize(lines.size());
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (stream && stream->is_scalar_line[index]) continue;
    SETTLED_TRY(check_spaces(lines[index], index + 1));
  }
  SETTLED_TRY(stream);
  return std::move(stream->events);
}

}  // namespace settled::files
