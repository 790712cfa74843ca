#include <unistd.h>

#include <algorithm>
#include <array>

#include "api/cli/change_file.h"
#include "api/cli/client_commands.h"
#include "api/cli/json_input.h"
#include "api/cli/remote.h"
#include "api/cli/terminal.h"
#include "api/cli/views.h"
#include "ledger/error.h"

namespace settled::api {
namespace {

// A file, and what the server says that it would do now.
struct PlannedFile {
  ChangeFile file;
  json::Value plan;

  const json::Array& entries() const { return json::items(plan, "changes"); }
  bool ok() const { return json::flag(plan, "ok"); }

  std::size_t count(std::string_view action) const {
    return std::ranges::count(entries(), action,
                              [](const json::Value& entry) { return json::text(entry, "action"); });
  }

  json::Object current_hashes() const {
    json::Object hashes;
    for (const json::Value& entry : entries()) {
      if (const json::Value* hash = json::member(entry, "currentHash")) {
        hashes[json::text(entry, "key")] = *hash;
      }
    }
    return hashes;
  }

  json::Array stale_keys() const {
    json::Array keys;
    if (!file.expected) return keys;
    for (const auto& current : current_hashes()) {
      const json::Value* expected = file.expected->if_contains(current.key());
      if (expected != nullptr && *expected != current.value()) keys.emplace_back(current.key());
    }
    return keys;
  }
};

CommandResult<PlannedFile> plan_file(Remote& remote, const std::string& path) {
  auto file = ChangeFile::read(path);
  SETTLED_TRY(file);
  json::Object arguments;
  arguments["changes"] = file->changes;
  auto plan = remote.call("plan_settings", arguments);
  SETTLED_TRY(plan);
  return PlannedFile{.file = std::move(*file), .plan = std::move(*plan)};
}

Line plan_summary(const PlannedFile& planned) {
  if (!planned.ok()) {
    return {{fmt::format("Refused: {} of {}. A batch applies whole or not at all.",
                         planned.count(""), planned.entries().size()),
             Tone::bad}};
  }
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> wordings{
      {{"create", "to create"},
       {"update", "to update"},
       {"delete", "to delete"},
       {"act", "to act on"},
       {"unchanged", "unchanged"}}};
  json::Array counts;
  for (const auto& [action, wording] : wordings) {
    if (const std::size_t count = planned.count(action); count > 0) {
      counts.emplace_back(fmt::format("{} {}", count, wording));
    }
  }
  return {{fmt::format("Plan: {}. Risk: ", comma_list(counts))},
          risk_phrase(json::text(planned.plan, "risk")),
          {json::flag(planned.plan, "needsApproval") ? ". It needs approval." : "."}};
}

void show_plan(std::FILE* stream, const PlannedFile& planned) {
  for (const json::Value& entry : planned.entries()) show_change(stream, "", entry);
  print_line(stream);
  print_line(stream, plan_summary(planned));
  if (const json::Array stale = planned.stale_keys(); !stale.empty()) {
    print_line(stream, {{fmt::format(R"(Stale: {} changed after the file's "expected" was read.)",
                                     comma_list(stale)),
                         Tone::bad}});
  }
}

CommandResult<ExitStatus> plan_and_save(const PlanOptions& options) {
  auto remote = Remote::from_environment();
  SETTLED_TRY(remote);
  auto planned = plan_file(*remote, options.file);
  SETTLED_TRY(planned);
  const json::Array stale = planned->stale_keys();
  if (options.json) {
    if (planned->file.expected) planned->plan.get_object()["stale"] = stale;
    print_json(planned->plan);
  } else {
    show_plan(stdout, *planned);
  }
  if (!planned->ok() || !stale.empty()) {
    if (options.out.empty()) return ExitStatus::refused;
    return give_up(ExitStatus::refused, "{} was not written", options.out);
  }
  if (!options.out.empty()) {
    planned->file.expected = planned->current_hashes();
    SETTLED_TRY(planned->file.write(options.out));
    print_line(stderr, {{"Saved. To apply exactly this: settled apply " + options.out}});
  }
  return ExitStatus::done;
}

// What apply_settings would answer to a batch that changes nothing, less the event.
json::Value answer_without_event(const PlannedFile& planned) {
  json::Array applied;
  for (const json::Value& entry : planned.entries()) {
    json::Object unchanged;
    for (const std::string_view name : {"kind", "id", "key", "action", "currentHash"}) {
      const json::Value* value = json::member(entry, name);
      unchanged[name == "currentHash" ? "hash" : name] = value != nullptr ? *value : json::Value();
    }
    applied.emplace_back(std::move(unchanged));
  }
  return json::Object{{"applied", applied}, {"skipped", json::Array()}};
}

json::Object arguments_to_apply(const PlannedFile& planned, const ApplyOptions& options) {
  json::Object arguments{{"changes", planned.file.changes},
                         {"expected", planned.file.expected.value_or(planned.current_hashes())}};
  if (!options.reason.empty()) arguments["reason"] = options.reason;
  if (!options.ticket.empty()) arguments["ticket"] = options.ticket;
  if (!options.idempotency_key.empty()) arguments["idempotencyKey"] = options.idempotency_key;
  return arguments;
}

CommandResult<ExitStatus> plan_and_apply(const ApplyOptions& options) {
  if (!options.yes && (options.file == standard_input || isatty(STDIN_FILENO) != 1)) {
    return give_up(ExitStatus::wrong_usage,
                   "apply asks before it changes anything, and has no terminal to ask on. "
                   "Review the changes with `settled plan`, then add --yes.");
  }
  auto remote = Remote::from_environment();
  SETTLED_TRY(remote);
  const auto planned = plan_file(*remote, options.file);
  SETTLED_TRY(planned);
  // The plan goes where the question goes: nobody should agree to what was redirected.
  if (!options.yes || !options.json) show_plan(options.yes ? stdout : stderr, *planned);

  // A saved plan is always sent: the server records a stale one, and recognises a retry.
  if (!planned->file.expected) {
    if (!planned->ok()) {
      if (options.json) print_json(planned->plan);
      return give_up(ExitStatus::refused, "nothing was applied");
    }
    if (planned->count("unchanged") == planned->entries().size()) {
      options.json ? print_json(answer_without_event(*planned))
                   : print_line(stdout, {{"Nothing to change."}});
      return ExitStatus::done;
    }
  }
  if (!options.yes && !confirm("Apply?"))
    return give_up(ExitStatus::refused, "nothing was applied");

  const auto answer = remote->call("apply_settings", arguments_to_apply(*planned, options));
  SETTLED_TRY(answer);
  if (options.json) {
    print_json(*answer);
  } else {
    print_line(stdout,
               {{fmt::format("Applied as event {}.", field_text(*answer, "seq")), Tone::good}});
  }
  return ExitStatus::done;
}

}  // namespace

ExitStatus run_plan(const PlanOptions& options) {
  return conclude(plan_and_save(options), options.json);
}

ExitStatus run_apply(const ApplyOptions& options) {
  return conclude(plan_and_apply(options), options.json);
}

}  // namespace settled::api
