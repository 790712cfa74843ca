#include "api/cli/planned_changes.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "api/cli/terminal.h"
#include "api/cli/views.h"
#include "ledger/error.h"

namespace settled::api {
namespace {

std::string requirements(const json::Value& plan) {
  const json::Value* asked = json::member(plan, "requires");
  if (asked == nullptr) return "";
  json::Array needs;
  if (const std::string count = field_text(*asked, "approvals"); count != "0") {
    needs.emplace_back(fmt::format("{} approval{}{}", count, count == "1" ? "" : "s",
                                   json::flag(*asked, "someoneElse") ? " by someone else" : ""));
  }
  if (const std::string seconds = field_text(*asked, "coolingOffSeconds"); seconds != "0") {
    needs.emplace_back(fmt::format("{} seconds to cool off", seconds));
  }
  if (json::flag(*asked, "reason")) needs.emplace_back("--reason");
  if (json::flag(*asked, "ticket")) needs.emplace_back("--ticket");
  return fmt::format(" It needs {}.", comma_list(needs));
}

Line plan_summary(const PlannedChanges& planned) {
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
  return {{fmt::format("Plan: {}. Risk: ", counts.empty() ? "no changes" : comma_list(counts))},
          risk_phrase(json::text(planned.plan, "risk")),
          {"." + requirements(planned.plan)}};
}

// Where a config holds secrets, the plan has one to send in its place, with them encrypted.
CommandResult<> save_plan(PlannedChanges planned, const std::string& path) {
  const auto entries = std::span(planned.entries()).first(planned.file.changes.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (const json::Value* sealed = json::member(entries[i], "config")) {
      planned.file.changes[i].as_object()["config"] = *sealed;
    }
  }
  planned.file.expected = expected_hashes(entries);
  return planned.file.write(path);
}

}  // namespace

std::size_t PlannedChanges::count(std::string_view action) const {
  return std::ranges::count(entries(), action,
                            [](const json::Value& entry) { return json::text(entry, "action"); });
}

json::Array PlannedChanges::stale_keys() const {
  json::Array keys;
  if (!file.expected) return keys;
  for (const auto& current : expected_hashes(entries())) {
    const json::Value* expected = file.expected->if_contains(current.key());
    if (expected != nullptr && *expected != current.value()) keys.emplace_back(current.key());
  }
  return keys;
}

CommandResult<json::Value> request_plan(Remote& remote, json::Array changes,
                                        const ChangeOptions& options) {
  if (changes.empty()) {
    return json::Object{
        {"ok", true}, {"changes", json::Array()}, {"risk", "low"}, {"needsApproval", false}};
  }
  const std::size_t count = changes.size();
  json::Object arguments;
  arguments["changes"] = std::move(changes);
  if (!options.out.empty()) arguments["seal"] = true;
  auto plan = remote.call("plan_settings", json::Value(std::move(arguments)));
  if (plan && json::items(*plan, "changes").size() != count) {
    return give_up(ExitStatus::unreachable, "the server's plan does not match the changes");
  }
  return plan;
}

json::Object expected_hashes(std::span<const json::Value> entries) {
  json::Object hashes;
  for (const json::Value& entry : entries) {
    if (const json::Value* hash = json::member(entry, "currentHash")) {
      hashes[json::text(entry, "key")] = *hash;
    }
  }
  return hashes;
}

void show_summary(std::FILE* stream, const PlannedChanges& planned) {
  print_line(stream);
  print_line(stream, plan_summary(planned));
  if (const json::Array stale = planned.stale_keys(); !stale.empty()) {
    print_line(stream, {{fmt::format(R"(Stale: {} changed after the file's "expected" was read.)",
                                     comma_list(stale)),
                         Tone::bad}});
  }
}

CommandResult<ExitStatus> conclude_plan(PlannedChanges planned, const ChangeOptions& options) {
  const json::Array stale = planned.stale_keys();
  if (options.json) {
    if (planned.file.expected) planned.plan.get_object()["stale"] = stale;
    print_json(planned.plan);
  }
  if (!planned.ok() || !stale.empty()) {
    if (options.out.empty()) return ExitStatus::refused;
    return give_up(ExitStatus::refused, "{} was not written", options.out);
  }
  const bool differs = options.exit_code && !planned.changes_nothing();
  if (!options.out.empty()) {
    SETTLED_TRY(save_plan(std::move(planned), options.out));
    print_line(stderr, {{"Saved. To apply exactly this: settled apply " + options.out}});
  }
  return differs ? ExitStatus::differs : ExitStatus::done;
}

CommandResult<ExitStatus> conclude_unsent(const PlannedChanges& planned,
                                          const ChangeOptions& options) {
  if (!planned.ok()) {
    if (options.json) print_json(planned.plan);
    return give_up(ExitStatus::refused, "nothing was applied");
  }
  if (options.json) {
    print_json(
        json::Object{{"applied", as_applied(planned.entries())}, {"skipped", json::Array()}});
  } else {
    print_line(stdout, {{"Nothing to change."}});
  }
  return ExitStatus::done;
}

json::Array as_applied(std::span<const json::Value> unchanged) {
  json::Array applied;
  for (const json::Value& entry : unchanged) {
    json::Object identity;
    for (const std::string_view name : {"kind", "id", "key", "action", "currentHash"}) {
      const json::Value* value = json::member(entry, name);
      identity[name == "currentHash" ? "hash" : name] = value != nullptr ? *value : json::Value();
    }
    applied.emplace_back(std::move(identity));
  }
  return applied;
}

CommandResult<> check_can_ask(const ChangeOptions& options, bool reads_stdin) {
  if (options.yes || (!reads_stdin && isatty(STDIN_FILENO) == 1)) return {};
  return give_up(ExitStatus::wrong_usage,
                 "nothing is applied without asking, and there is no terminal to ask on. "
                 "Review the plan, then add --yes.");
}

CommandResult<> ask_to_apply(const ChangeOptions& options) {
  if (options.yes || confirm("Apply?")) return {};
  return give_up(ExitStatus::refused, "nothing was applied");
}

CommandResult<json::Value> request_apply(Remote& remote, json::Array changes, json::Object expected,
                                         const ChangeOptions& options) {
  json::Object arguments;
  arguments["changes"] = std::move(changes);
  arguments["expected"] = std::move(expected);
  if (!options.reason.empty()) arguments["reason"] = options.reason;
  if (!options.ticket.empty()) arguments["ticket"] = options.ticket;
  if (!options.idempotency_key.empty()) arguments["idempotencyKey"] = options.idempotency_key;
  if (options.break_glass) arguments["breakGlass"] = true;
  return remote.call("apply_settings", json::Value(std::move(arguments)));
}

void show_applied(const json::Value& answer) {
  for (const json::Value& change : json::items(answer, "applied"))
    show_act_result(stdout, "", change);
  print_line(stdout,
             {{fmt::format("Applied as event {}.", field_text(answer, "seq")), Tone::good}});
}

files::SwitchWords switch_words(const ChangeOptions& options) {
  return options.yaml_booleans ? files::SwitchWords::booleans : files::SwitchWords::text;
}

}  // namespace settled::api
