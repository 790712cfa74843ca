#include "api/cli/approve_command.h"

#include <unistd.h>

#include <algorithm>

#include "api/cli/remote.h"
#include "api/cli/terminal.h"
#include "api/cli/views.h"
#include "ledger/error.h"

namespace settled::api {
namespace {

bool is_break_glass(const json::Value& proposal) {
  return json::text(proposal, "type") == "break-glass";
}

std::string awaited(const json::Value& proposal) {
  if (is_break_glass(proposal)) return "a review by someone else";
  const std::string needed = field_text(proposal, "approvalsNeeded");
  const std::string cooling_off = field_text(proposal, "notBefore");
  std::string text;
  if (needed != "0") {
    text = fmt::format("approvals{}: {} of {}",
                       json::flag(proposal, "someoneElse") ? " by someone else" : "",
                       field_text(proposal, "approvalsGiven"), needed);
  }
  if (!cooling_off.empty())
    text += fmt::format("{}cooling off until {}", text.empty() ? "" : "; ", cooling_off);
  return text;
}

CommandResult<json::Array> open_proposals(Remote& remote) {
  json::Array open;
  for (const char* status : {"pending", "unreviewed"}) {
    for (json::Object arguments{{"status", status}};;) {
      const auto page = remote.call("list_proposals", arguments);
      SETTLED_TRY(page);
      std::ranges::copy(json::items(*page, "proposals"), std::back_inserter(open));
      if (json::text(*page, "nextCursor").empty()) break;
      arguments["cursor"] = json::text(*page, "nextCursor");
    }
  }
  return open;
}

CommandResult<ExitStatus> list_waiting(Remote& remote, const ApproveOptions& options) {
  const auto open = open_proposals(remote);
  SETTLED_TRY(open);
  if (options.json) {
    print_json(json::Object{{"proposals", *open}});
    return ExitStatus::done;
  }
  std::vector<Line> rows;
  for (const json::Value& proposal : *open) {
    const json::Array& changes = json::items(proposal, "changes");
    const std::string more =
        changes.size() > 1 ? fmt::format(" and {} more", changes.size() - 1) : "";
    rows.push_back({{field_text(proposal, "id"), Tone::strong},
                    risk_phrase(json::text(proposal, "risk")),
                    {(changes.empty() ? "" : change_label(changes[0])) + more},
                    {author_of(proposal)},
                    {awaited(proposal)}});
  }
  if (!rows.empty()) print_table({"ID", "RISK", "CHANGES", "BY", "WAITS FOR"}, rows);
  print_line(stderr, {{rows.empty() ? "Nothing is waiting."
                                    : "`settled approve ID` shows one, and asks."}});
  return ExitStatus::done;
}

// The diffs come first, so that the effects and the risk stand right above the question.
void show_proposal(std::FILE* stream, const json::Value& proposal) {
  json::Array effects;
  for (const json::Value& change : json::items(proposal, "changes")) {
    show_change(stream, "", change);
    for (const json::Value& effect : json::items(change, "effects")) {
      if (std::ranges::count(effects, effect) == 0) effects.push_back(effect);
    }
  }
  print_line(stream);
  print_line(stream, {{field_text(proposal, "id"), Tone::strong},
                      {fmt::format("  {} by {} at {}",
                                   is_break_glass(proposal) ? "applied by break-glass" : "proposed",
                                   author_of(proposal), json::text(proposal, "time"))}});
  show_notes(stream, proposal);
  for (const json::Value& decision : json::items(proposal, "decisions"))
    show_decision(stream, decision);
  print_line(stream, {{"  risk: ", Tone::faint}, risk_phrase(json::text(proposal, "risk"))});
  if (!effects.empty())
    print_line(stream, {{"  effects: ", Tone::faint}, {comma_list(effects), Tone::warning}});
  if (json::member(proposal, "you") != nullptr)
    print_line(stream, {{"  waits for ", Tone::faint}, {awaited(proposal)}});
}

void show_decided(const json::Value& proposal) {
  const std::string status = field_text(proposal, "status");
  if (status == "applied") {
    print_line(
        stdout,
        {{fmt::format("Approved, and carried out as event {}.", field_text(proposal, "appliedSeq")),
          Tone::good}});
  } else if (status == "pending") {
    print_line(stdout, {{fmt::format("Approved. It still waits for {}.", awaited(proposal))}});
  } else {
    print_line(stdout, {{fmt::format("{} is {}.", field_text(proposal, "id"), status)}});
  }
}

CommandResult<> ask_to_decide(const ApproveOptions& options, const json::Value& proposal) {
  // One that is closed stays so, and the server says why.
  const json::Value* you = json::member(proposal, "you");
  if (options.yes || you == nullptr) return {};
  if (!options.withdraw && !options.reject && !json::text(*you, "whyNot").empty()) {
    return give_up(ExitStatus::refused, "{}", json::text(*you, "whyNot"));
  }
  if (isatty(STDIN_FILENO) != 1) {
    return give_up(ExitStatus::wrong_usage,
                   "nothing is decided without asking, and there is no terminal to ask on. Review "
                   "it, then add --yes.");
  }
  const char* decision = options.reject ? "Reject?" : "Approve?";
  if (confirm(options.withdraw ? "Withdraw?" : decision)) return {};
  return give_up(ExitStatus::refused, "nothing was decided");
}

CommandResult<ExitStatus> decide_one(const ApproveOptions& options) {
  auto remote = Remote::from_environment();
  SETTLED_TRY(remote);
  if (options.id.empty()) return list_waiting(*remote, options);
  const auto listed = remote->call("list_proposals", json::Object{{"id", options.id}});
  SETTLED_TRY(listed);
  const json::Value& proposal = json::items(*listed, "proposals").at(0);
  // It goes where the question goes: nobody should agree to what was redirected.
  if (!options.yes || !options.json) show_proposal(options.yes ? stdout : stderr, proposal);
  SETTLED_TRY(ask_to_decide(options, proposal));

  json::Object arguments{{"id", options.id}, {"comment", options.comment}};
  if (!options.withdraw) arguments["decision"] = options.reject ? "reject" : "approve";
  const auto decided =
      remote->call(options.withdraw ? "withdraw_proposal" : "decide_proposal", arguments);
  SETTLED_TRY(decided);
  options.json ? print_json(*decided) : show_decided(*decided);
  return ExitStatus::done;
}

}  // namespace

ExitStatus run_approve(const ApproveOptions& options) {
  return conclude(decide_one(options), options.json);
}

}  // namespace settled::api
