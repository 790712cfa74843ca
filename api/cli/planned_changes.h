#pragma once

#include <cstddef>
#include <cstdio>
#include <string_view>

#include "api/cli/change_file.h"
#include "api/cli/client_commands.h"
#include "api/cli/remote.h"

// The steps that `plan`, `apply` and `import` share.
namespace settled::api {

// Changes, and what the server says that they would do now.
struct PlannedChanges {
  ChangeFile file;
  json::Value plan;  // As plan_settings answers. Its first entries are those of `file.changes`.

  const json::Array& entries() const { return json::items(plan, "changes"); }
  bool ok() const { return json::flag(plan, "ok"); }
  std::size_t count(std::string_view action) const;
  bool changes_nothing() const { return count("unchanged") == entries().size(); }

  // Those whose hashes are no longer as the file expects.
  json::Array stale_keys() const;
};

// With `options.out`, the plan brings what is needed to save it without secrets in clear.
CommandResult<json::Value> request_plan(Remote& remote, json::Array changes,
                                        const ChangeOptions& options);

// The current hash for each of the plan's `entries`, under the key that the server gave it.
json::Object expected_hashes(std::span<const json::Value> entries);

// Below the entries: the counts, the risk, and what is stale.
void show_summary(std::FILE* stream, const PlannedChanges& planned);

// Ends a command that applies nothing: prints the plan under --json, and saves it under --out.
CommandResult<ExitStatus> conclude_plan(PlannedChanges planned, const ChangeOptions& options);

// Ends a command whose plan is refused or changes nothing, and so is not sent.
CommandResult<ExitStatus> conclude_unsent(const PlannedChanges& planned,
                                          const ChangeOptions& options);

// What apply_settings would list as applied for entries that change nothing.
json::Array as_applied(std::span<const json::Value> unchanged);

// Fails unless there is --yes, or a terminal on stdin that no input has used up.
CommandResult<> check_can_ask(const ChangeOptions& options, bool reads_stdin);

// Fails unless there is --yes, or the user agrees.
CommandResult<> ask_to_apply(const ChangeOptions& options);

CommandResult<json::Value> request_apply(Remote& remote, json::Array changes, json::Object expected,
                                         const ChangeOptions& options);

void show_applied(const json::Value& answer);

files::SwitchWords switch_words(const ChangeOptions& options);

}  // namespace settled::api
