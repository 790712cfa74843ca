#include <algorithm>
#include <map>

#include "api/cli/client_commands.h"
#include "api/cli/import_plan.h"
#include "api/cli/json_input.h"
#include "api/cli/terminal.h"
#include "api/cli/views.h"
#include "ledger/error.h"

namespace settled::api {
namespace {

// In place of the definition's diff, which would spend five lines on each field.
void show_proposal(std::FILE* stream, json::Value entry, const files::InferredSchema& proposal) {
  constexpr std::size_t most_fields = 100;
  entry.as_object().erase("diff");
  entry.as_object().erase("diffTruncated");
  show_change(stream, "", entry);
  print_line(stream, {{"    A new kind, inferred from the files. Any field may be absent or null, "
                       "and others may be added."}});
  const auto shown =
      std::span(proposal.fields).first(std::min(proposal.fields.size(), most_fields));
  for (const auto& [path, types] : shown) {
    print_line(stream,
               {{fmt::format("    + {}: {}", path, types.empty() ? "any" : comma_list(types)),
                 Tone::good}});
  }
  if (shown.size() < proposal.fields.size()) {
    print_line(stream, {{fmt::format("    ... and {} more fields, which --out saves",
                                     proposal.fields.size() - shown.size())}});
  }
  if (proposal.partial) {
    print_line(stream,
               {{"    There are too many fields to describe all. The rest take any value."}});
  }
  if (!proposal.sealed.empty()) {
    print_line(stream,
               {{"    Sealed as secrets, and read back masked: " + abridged_list(proposal.sealed),
                 Tone::warning}});
  }
}

void show_import(std::FILE* stream, const ImportPlan& plan) {
  constexpr std::size_t most_unchanged = 20;
  const bool lists_unchanged = plan.planned.count("unchanged") <= most_unchanged;
  for (const json::Value& entry : plan.planned.entries()) {
    if (plan.proposal && &entry == plan.planned.entries().data()) {
      // Without its kind every file is refused too, which tells nothing more.
      if (json::member(entry, "refusal") != nullptr) return show_change(stream, "", entry);
      show_proposal(stream, entry, *plan.proposal);
    } else if (lists_unchanged || json::text(entry, "action") != "unchanged") {
      show_change(stream, "", entry);
    }
  }
  show_summary(stream, plan.planned);
}

// Gives each refusal of a stopped batch the `file` of its entry in the plan.
void name_refused_files(json::Value& refusal, std::span<const json::Value> entries) {
  const json::Value* data = json::member(refusal, "data");
  if (data == nullptr || json::items(*data, "refusals").empty()) return;
  std::map<std::string_view, std::string_view> file_of_key;
  for (const json::Value& entry : entries) {
    file_of_key[json::text(entry, "key")] = json::text(entry, "file");
  }
  for (json::Value& refused : refusal.at("data").at("refusals").get_array()) {
    const std::string_view file = file_of_key[json::text(refused, "key")];
    if (!file.empty()) refused.as_object()["file"] = file;
  }
}

CommandResult<ExitStatus> apply_import(Remote& remote, ImportPlan plan,
                                       const ImportOptions& options) {
  std::span changes(plan.planned.file.changes);
  std::span entries(plan.planned.entries());
  json::Array applied;
  json::Array seqs;
  ChangeOptions of_batch = static_cast<const ChangeOptions&>(options);
  for (const std::size_t size : plan.batch_sizes) {
    if (!seqs.empty() && !options.idempotency_key.empty()) {
      of_batch.idempotency_key = fmt::format("{}/{}", options.idempotency_key, seqs.size() + 1);
    }
    json::Array batch;
    std::ranges::move(changes.first(size), std::back_inserter(batch));
    auto answer =
        request_apply(remote, std::move(batch), expected_hashes(entries.first(size)), of_batch);
    if (!answer) {
      name_refused_files(answer.error().refusal, entries.first(size));
      if (!seqs.empty()) {
        print_problem(fmt::format("only {} of {} batches were applied. Import again for the rest.",
                                  seqs.size(), plan.batch_sizes.size()));
      }
      return std::unexpected(std::move(answer.error()));
    }
    if (!options.json) show_applied(*answer);
    std::ranges::copy(json::items(*answer, "applied"), std::back_inserter(applied));
    seqs.push_back(answer->at("seq"));
    changes = changes.subspan(size);
    entries = entries.subspan(size);
  }
  if (options.json) {
    std::ranges::move(as_applied(entries), std::back_inserter(applied));
    print_json(json::Object{
        {"applied", applied}, {"skipped", json::Array()}, {"seq", seqs.back()}, {"seqs", seqs}});
  }
  return ExitStatus::done;
}

CommandResult<ExitStatus> import_files(const ImportOptions& options) {
  auto remote = Remote::from_environment();
  SETTLED_TRY(remote);
  auto plan = plan_import(*remote, options);
  SETTLED_TRY(plan);
  PlannedChanges& planned = plan->planned;
  const bool only_plans = options.exit_code || !options.out.empty();
  const bool sends = !only_plans && planned.ok() && !planned.changes_nothing();
  // The plan goes where the question goes: nobody should agree to what was redirected.
  const bool asks = sends && !options.yes;
  if (asks || !options.json) show_import(asks ? stderr : stdout, *plan);

  const std::size_t batches = plan->batch_sizes.size();
  if (batches > 1 && planned.ok() && !options.out.empty()) {
    return give_up(
        ExitStatus::refused,
        "{} was not written: a saved plan is one batch of up to 1,000 changes and 4 MiB, "
        "and this takes {}. Import with --yes, or fewer files at a time.",
        options.out, batches);
  }
  if (only_plans) return conclude_plan(std::move(planned), options);
  if (!sends) return conclude_unsent(planned, options);
  if (batches > 1) {
    print_line(stderr,
               {{fmt::format("This takes {} batches, as one holds up to 1,000 changes and 4 "
                             "MiB. If one fails, those before it stay applied.",
                             batches),
                 Tone::warning}});
  }
  SETTLED_TRY(check_can_ask(options, std::ranges::count(options.paths, standard_input) > 0));
  SETTLED_TRY(ask_to_apply(options));
  return apply_import(*remote, std::move(*plan), options);
}

}  // namespace

ExitStatus run_import(const ImportOptions& options) {
  return conclude(import_files(options), options.json);
}

}  // namespace settled::api
