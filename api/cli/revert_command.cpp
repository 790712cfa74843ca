#include <algorithm>

#include "api/cli/past_calls.h"
#include "api/cli/past_commands.h"
#include "api/cli/planned_changes.h"
#include "api/cli/terminal.h"
#include "api/cli/views.h"
#include "ledger/error.h"

namespace settled::api {
namespace {

struct PlannedRevert {
  PlannedChanges planned;
  json::Array conflicts;
};

CommandResult<json::Object> revert_arguments(const RevertOptions& options) {
  if (options.to.empty() && options.undo.empty() && options.credential.empty()) {
    return give_up(
        ExitStatus::wrong_usage,
        "say what to take back: --to POINT, --undo SEQ, or --credential ID with --since");
  }
  json::Object arguments = selection_arguments(options.names);
  add_point(arguments, "to", options.to);
  add_point(arguments, "since", options.since);
  json::Array events;
  for (const std::string& seq : options.undo) events.push_back(point_argument(seq));
  arguments["undo"] = std::move(events);
  arguments["credential"] = options.credential;
  arguments["overwrite"] = options.overwrite;
  return arguments;
}

CommandResult<PlannedRevert> request_revert(Remote& remote, const json::Object& arguments) {
  const auto answer = remote.call("plan_revert", arguments);
  SETTLED_TRY(answer);
  const json::Value* plan = json::member(*answer, "plan");
  const json::Array& changes = json::items(*answer, "changes");
  if (plan == nullptr || !plan->is_object() ||
      json::items(*plan, "changes").size() != changes.size())
    return give_up(ExitStatus::unreachable, "the server's plan does not match the changes");
  PlannedRevert revert{.planned = {.file = {.changes = changes}, .plan = *plan},
                       .conflicts = json::items(*answer, "conflicts")};
  revert.planned.plan.get_object()["conflicts"] = revert.conflicts;
  return revert;
}

void show_conflict(std::FILE* stream, const json::Value& conflict) {
  if (json::member(conflict, "refusal") != nullptr) return show_change(stream, "", conflict);
  std::string place = field_text(conflict, "key");
  if (const std::string path = field_text(conflict, "path"); !path.empty()) place += " " + path;
  const std::string seq = field_text(conflict, "seq");
  print_line(stream, {{"! ", Tone::warning},
                      {place.empty() ? "" : place + "  ", Tone::strong},
                      {field_text(conflict, "code"), Tone::warning},
                      {seq.empty() ? "" : ", event " + seq}});
  print_line(stream, {{"    " + field_text(conflict, "message")}});
}

void show_revert(std::FILE* stream, const PlannedRevert& revert) {
  for (const json::Value& entry : revert.planned.entries()) show_change(stream, "", entry);
  for (const json::Value& conflict : revert.conflicts) show_conflict(stream, conflict);
  show_summary(stream, revert.planned);
  if (revert.conflicts.empty()) return;
  const bool can_overwrite = std::ranges::any_of(revert.conflicts, [](const json::Value& each) {
    return json::text(each, "code") == "CHANGED_LATER";
  });
  print_line(stream,
             {{fmt::format("Conflicts, which are not taken back: {}.{}", revert.conflicts.size(),
                           can_overwrite ? " --overwrite also undoes what was changed later." : ""),
               Tone::warning}});
}

CommandResult<ExitStatus> apply_revert(Remote& remote, PlannedRevert revert,
                                       const RevertOptions& options) {
  PlannedChanges& planned = revert.planned;
  json::Value answer = json::Object{{"applied", json::Array()}, {"skipped", json::Array()}};
  if (!planned.ok()) return conclude_unsent(planned, options);
  const bool has_changes = !planned.file.changes.empty();
  if (has_changes) {
    SETTLED_TRY(ask_to_apply(options));
    auto applied = request_apply(remote, std::move(planned.file.changes),
                                 expected_hashes(planned.entries()), options);
    SETTLED_TRY(applied);
    answer = std::move(*applied);
  }
  answer.as_object()["conflicts"] = revert.conflicts;
  if (options.json) {
    print_json(answer);
  } else if (has_changes) {
    show_applied(answer);
  } else if (revert.conflicts.empty()) {
    print_line(stdout, {{"Nothing to revert."}});
  }
  if (has_changes || revert.conflicts.empty()) return ExitStatus::done;
  return give_up(ExitStatus::refused, "nothing could be taken back");
}

CommandResult<ExitStatus> plan_and_revert(const RevertOptions& options) {
  const auto arguments = revert_arguments(options);
  SETTLED_TRY(arguments);
  const bool only_plans = options.exit_code || !options.out.empty();
  if (!only_plans) SETTLED_TRY(check_can_ask(options, false));
  auto remote = Remote::from_environment();
  SETTLED_TRY(remote);
  auto revert = request_revert(*remote, *arguments);
  SETTLED_TRY(revert);
  // The plan goes where the question goes: nobody should agree to what was redirected.
  const bool asks = !only_plans && !options.yes;
  if (asks || !options.json) show_revert(asks ? stderr : stdout, *revert);
  if (only_plans) return conclude_plan(std::move(revert->planned), options);
  return apply_revert(*remote, std::move(*revert), options);
}

}  // namespace

ExitStatus run_revert(const RevertOptions& options) {
  return conclude(plan_and_revert(options), options.json);
}

}  // namespace settled::api
