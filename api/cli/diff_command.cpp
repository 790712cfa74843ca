#include "api/cli/past_calls.h"
#include "api/cli/past_commands.h"
#include "api/cli/terminal.h"
#include "api/cli/views.h"
#include "ledger/error.h"

namespace settled::api {
namespace {

void show_differences(const json::Value& answer) {
  const json::Array& changes = json::items(answer, "changes");
  for (const json::Value& change : changes) show_change(stdout, "", change);
  const std::string count = changes.size() == 1
                                ? "1 resource differs"
                                : fmt::format("{} resources differ", changes.size());
  print_line(stderr, {{fmt::format("{} between events {} and {}.",
                                   changes.empty() ? "Nothing differs" : count,
                                   field_text(answer, "from"), field_text(answer, "to")),
                       Tone::faint}});
}

CommandResult<ExitStatus> compare_points(const DiffOptions& options) {
  auto remote = Remote::from_environment();
  SETTLED_TRY(remote);
  json::Object arguments = selection_arguments(options.names);
  add_point(arguments, "from", options.from);
  add_point(arguments, "to", options.to);
  const auto answer = call_for_all_pages(*remote, "diff_settings", std::move(arguments), "changes");
  SETTLED_TRY(answer);
  options.json ? print_json(*answer) : show_differences(*answer);
  const bool differs = options.exit_code && !json::items(*answer, "changes").empty();
  return differs ? ExitStatus::differs : ExitStatus::done;
}

}  // namespace

ExitStatus run_diff(const DiffOptions& options) {
  return conclude(compare_points(options), options.json);
}

}  // namespace settled::api
