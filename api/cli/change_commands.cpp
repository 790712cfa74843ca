#include "api/cli/client_commands.h"
#include "api/cli/json_input.h"
#include "api/cli/planned_changes.h"
#include "api/cli/terminal.h"
#include "api/cli/views.h"
#include "ledger/error.h"

namespace settled::api {
namespace {

CommandResult<PlannedChanges> plan_file(Remote& remote, const ChangeFileOptions& options) {
  auto file = ChangeFile::read(options.file, remote, switch_words(options));
  SETTLED_TRY(file);
  auto plan = request_plan(remote, file->changes, options);
  SETTLED_TRY(plan);
  return PlannedChanges{.file = std::move(*file), .plan = std::move(*plan)};
}

void show_plan(std::FILE* stream, const PlannedChanges& planned) {
  for (const json::Value& entry : planned.entries()) show_change(stream, "", entry);
  show_summary(stream, planned);
}

CommandResult<ExitStatus> plan_and_save(const ChangeFileOptions& options) {
  auto remote = Remote::from_environment();
  SETTLED_TRY(remote);
  auto planned = plan_file(*remote, options);
  SETTLED_TRY(planned);
  if (!options.json) show_plan(stdout, *planned);
  return conclude_plan(std::move(*planned), options);
}

CommandResult<ExitStatus> plan_and_apply(const ChangeFileOptions& options) {
  SETTLED_TRY(check_can_ask(options, options.file == standard_input));
  auto remote = Remote::from_environment();
  SETTLED_TRY(remote);
  auto planned = plan_file(*remote, options);
  SETTLED_TRY(planned);
  // The plan goes where the question goes: nobody should agree to what was redirected.
  if (!options.yes || !options.json) show_plan(options.yes ? stdout : stderr, *planned);

  // A saved plan is always sent: the server records a stale one, and recognises a retry.
  ChangeFile& file = planned->file;
  const bool saved = file.expected && !file.changes.empty();
  if (!saved && (!planned->ok() || planned->changes_nothing())) {
    return conclude_unsent(*planned, options);
  }
  SETTLED_TRY(ask_to_apply(options));
  const auto answer =
      request_apply(*remote, std::move(file.changes),
                    file.expected.value_or(expected_hashes(planned->entries())), options);
  SETTLED_TRY(answer);
  options.json ? print_json(*answer) : show_applied(*answer);
  return ExitStatus::done;
}

}  // namespace

ExitStatus run_plan(const ChangeFileOptions& options) {
  return conclude(plan_and_save(options), options.json);
}

ExitStatus run_apply(const ChangeFileOptions& options) {
  return conclude(plan_and_apply(options), options.json);
}

}  // namespace settled::api
