#include "api/cli/past_calls.h"
#include "api/cli/past_commands.h"
#include "api/cli/terminal.h"
#include "api/cli/views.h"
#include "ledger/error.h"

namespace settled::api {
namespace {

// Cut between characters, so that one long value does not widen the whole table.
std::string table_cell(std::string text) {
  std::size_t end = 48;
  if (text.size() <= end + 3) return text;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80) --end;
  return text.erase(end) + "...";
}

std::string blamed_actor(const json::Value& field) {
  const json::Value* actor = json::member(field, "actor");
  if (actor == nullptr || actor->is_null()) return "the operator";
  const std::string_view email = json::text(*actor, "email");
  return fmt::format("{} ({})", email.empty() ? json::text(*actor, "id") : email,
                     json::text(*actor, "class"));
}

void show_blame(const json::Value& answer) {
  constexpr std::size_t through_seconds = std::string_view("2027-01-31T09:30:00").size();
  std::vector<Line> rows;
  for (const json::Value& field : json::items(answer, "fields")) {
    const json::Value* value = json::member(field, "value");
    rows.push_back({{field_text(field, "path"), Tone::strong},
                    {value != nullptr ? table_cell(shown_compact(*value)) : ""},
                    {"#" + field_text(field, "seq")},
                    {field_text(field, "time").substr(0, through_seconds) + "Z", Tone::faint},
                    {blamed_actor(field)},
                    {field_text(field, "reason")}});
  }
  if (rows.empty()) return print_line(stderr, {{"It has no fields."}});
  print_table({"FIELD", "VALUE", "EVENT", "TIME", "BY", "REASON"}, rows);
}

CommandResult<ExitStatus> blame_fields(const BlameOptions& options) {
  auto remote = Remote::from_environment();
  SETTLED_TRY(remote);
  json::Object arguments{{"key", options.key}};
  add_point(arguments, "at", options.at);
  const auto answer = call_for_all_pages(*remote, "blame_setting", std::move(arguments), "fields");
  SETTLED_TRY(answer);
  options.json ? print_json(*answer) : show_blame(*answer);
  return ExitStatus::done;
}

}  // namespace

ExitStatus run_blame(const BlameOptions& options) {
  return conclude(blame_fields(options), options.json);
}

}  // namespace settled::api
