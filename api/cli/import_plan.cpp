#include "api/cli/import_plan.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>

#include "api/cli/import_sources.h"
#include "api/cli/kind_schemas.h"
#include "api/cli/reading.h"
#include "api/cli/reading_notes.h"
#include "ledger/json/write.h"

namespace settled::api {
namespace {

constexpr std::size_t most_batch_changes = 1000;
constexpr std::size_t most_batch_bytes = (4 << 20) - (32 << 10);  // Leaves room for the reason.

struct ImportChange {
  json::Value change;
  std::string file;       // Empty for a definition or a delete.
  std::size_t bytes = 0;  // That it takes in a request, with its entry in `expected`.
  json::Value entry;      // Of the plan.
};

ImportChange import_change(std::string_view kind, std::string_view id,
                           std::optional<json::Value> config, std::string file) {
  json::Object change{{"kind", kind}, {"op", config ? "set" : "delete"}};
  if (!id.empty()) change["id"] = id;
  if (config) change["config"] = std::move(*config);
  ImportChange made{.change = std::move(change), .file = std::move(file)};
  made.bytes = json::compact(made.change).size() + kind.size() + 2 * id.size() + 48;
  return made;
}

// `reserved` is what each request holds besides.
std::vector<std::size_t> split_into_batches(std::span<const ImportChange> changes,
                                            const ImportChange* reserved = nullptr) {
  std::vector<std::size_t> sizes;
  std::size_t bytes = 0;
  for (const ImportChange& each : changes) {
    if (sizes.empty() || sizes.back() + (reserved != nullptr ? 1 : 0) == most_batch_changes ||
        bytes + each.bytes > most_batch_bytes) {
      sizes.push_back(0);
      bytes = reserved != nullptr ? reserved->bytes : 0;
    }
    ++sizes.back();
    bytes += each.bytes;
  }
  return sizes;
}

std::string_view refusal_code(const ImportChange& each) {
  const json::Value* refusal = json::member(each.entry, "refusal");
  return refusal != nullptr ? json::text(*refusal, "code") : "";
}

// Keeps the order otherwise, and returns the changes before them.
std::span<ImportChange> move_unchanged_last(std::vector<ImportChange>& changes) {
  std::vector<ImportChange> unchanged;
  for (ImportChange& each : std::exchange(changes, {})) {
    (json::text(each.entry, "action") == "unchanged" ? unchanged : changes)
        .push_back(std::move(each));
  }
  const std::size_t count = changes.size();
  std::ranges::move(unchanged, std::back_inserter(changes));
  return std::span(changes).first(count);
}

// A call that is refused whole knows its changes only by number.
CommandFailure naming_files(CommandFailure failure, std::span<ImportChange* const> batch) {
  static const RE2 change_number(R"(^/?changes[./](\d+))");
  json::Value* data =
      failure.refusal.is_object() ? failure.refusal.get_object().if_contains("data") : nullptr;
  if (data == nullptr || json::items(*data, "issues").empty()) return failure;
  for (json::Value& issue : data->at("issues").get_array()) {
    std::size_t index = 0;
    if (RE2::PartialMatch(json::text(issue, "path"), change_number, &index) &&
        index < batch.size() && !batch[index]->file.empty()) {
      issue.as_object()["message"] =
          fmt::format("{} In {}.", json::text(issue, "message"), batch[index]->file);
    }
  }
  return failure;
}

class ImportPlanner {
 public:
  ImportPlanner(Remote& remote, const ImportOptions& options)
      : remote_(remote), options_(options) {}

  CommandResult<ImportPlan> plan() {
    auto sources = read_sources(options_);
    SETTLED_TRY(sources);
    SETTLED_TRY(propose_kind_if_new(*sources));
    SETTLED_TRY(add_sets(*sources));
    SETTLED_TRY(plan_in_batches(changes_));
    SETTLED_TRY(drop_unwanted_ids());
    SETTLED_TRY(add_deletes());

    const std::span to_send = move_unchanged_last(changes_);
    // Changes bear on each other, so the last plan is of the batches that will be sent.
    const bool has_deletes = !to_send.empty() && to_send.back().entry.is_null();
    if (requests_ > 1 || has_deletes) {
      needs_approval_ = false;
      SETTLED_TRY(plan_in_batches(to_send));
    }
    return assemble(to_send);
  }

 private:
  CommandResult<> propose_kind_if_new(const std::vector<ImportSource>& sources) {
    const auto catalog = remote_.call("get_settings", json::Object());
    SETTLED_TRY(catalog);
    for (const json::Value& kind : json::items(*catalog, "kinds")) {
      if (json::text(kind, "kind") == options_.kind) return {};
    }
    std::vector<const files::Document*> documents;
    documents.reserve(sources.size());
    for (const ImportSource& source : sources) documents.push_back(&source.document);
    proposal_ = files::infer_schema(documents, switch_words(options_));
    json::Object definition;
    definition["description"] = "Settings files, as imported.";
    definition["schema"] = proposal_->schema;
    changes_.push_back(import_change("kind", options_.kind, std::move(definition), ""));
    return {};
  }

  CommandResult<> add_sets(std::vector<ImportSource>& sources) {
    KindSchemas stored(remote_);
    const auto origin = proposal_ ? files::SchemaOrigin::inferred : files::SchemaOrigin::stored;
    ReadingNotes notes;
    for (auto& [name, id, document] : sources) {
      if (!document.doubts.empty()) {
        const auto schema = proposal_ ? &proposal_->schema : stored.find(options_.kind, id);
        SETTLED_TRY(schema);
        if (const auto done = files::settle(document, **schema, switch_words(options_), origin);
            !done) {
          return give_up(ExitStatus::wrong_usage, "{}: {}", name, done.error().message);
        }
      }
      notes.add(name, document.notes);
      changes_.push_back(import_change(options_.kind, id, std::move(document.value), name));
      if (changes_.back().bytes > most_batch_bytes) {
        return give_up(ExitStatus::refused, "{} is {} bytes as JSON, and a config takes 1 MiB",
                       name, changes_.back().bytes);
      }
    }
    notes.show();
    return {};
  }

  // A singleton takes no id, and some kinds take theirs from the config. The refusal tells.
  CommandResult<> drop_unwanted_ids() {
    if (proposal_ || !options_.id.empty()) return {};
    std::vector<ImportChange> without_ids;
    for (const ImportChange& each : changes_) {
      if (refusal_code(each) != "SETTINGS_ID_INVALID") return {};
      without_ids.push_back(each);
      without_ids.back().change.as_object().erase("id");
    }
    SETTLED_TRY(plan_in_batches(without_ids));
    if (refusal_code(without_ids.front()) != "SETTINGS_ID_REQUIRED")
      changes_ = std::move(without_ids);
    return {};
  }

  CommandResult<> add_deletes() {
    if (!options_.prune || proposal_) return {};
    // A refused file may not have told its key, and nothing will be applied anyway.
    std::set<std::string, std::less<>> kept;
    for (const ImportChange& each : changes_) {
      if (!refusal_code(each).empty()) return {};
      kept.emplace(json::text(each.entry, "key"));
    }
    const auto stored = read_all_pages(remote_, options_.kind, "");
    SETTLED_TRY(stored);
    if (!stored->refused.empty()) {
      return std::unexpected(
          CommandFailure{.status = ExitStatus::refused, .refusal = stored->refused.front()});
    }
    for (const json::Value& resource : stored->resources) {
      if (kept.contains(json::text(resource, "key"))) continue;
      changes_.push_back(
          import_change(options_.kind, json::text(resource, "id"), std::nullopt, ""));
    }
    if (const std::size_t deletes = changes_.size() - kept.size();
        deletes > 1 && deletes == stored->resources.size()) {
      return give_up(ExitStatus::refused,
                     "--prune would delete all {} stored resources, such as {}, as no file has one "
                     "of their ids. If the path is right, import once without --prune first.",
                     deletes, json::text(stored->resources.front(), "key"));
    }
    return {};
  }

  // A new kind's definition comes first in `changes`, and goes with every request.
  CommandResult<> plan_in_batches(std::span<ImportChange> changes) {
    ImportChange* definition = proposal_ ? &changes.front() : nullptr;
    if (proposal_) changes = changes.subspan(1);
    for (const std::size_t size : split_into_batches(changes, definition)) {
      std::vector<ImportChange*> batch;
      if (definition != nullptr) batch.push_back(definition);
      for (ImportChange& each : changes.first(size)) batch.push_back(&each);
      changes = changes.subspan(size);
      SETTLED_TRY(plan_batch(batch));
    }
    return {};
  }

  CommandResult<> plan_batch(std::span<ImportChange* const> batch) {
    json::Array changes;
    for (const ImportChange* each : batch) changes.push_back(each->change);
    auto plan = request_plan(remote_, std::move(changes), options_);
    if (!plan) return std::unexpected(naming_files(std::move(plan.error()), batch));
    ++requests_;
    needs_approval_ = needs_approval_ || json::flag(*plan, "needsApproval");
    for (std::size_t i = 0; i < batch.size(); ++i) {
      batch[i]->entry = std::move(plan->at("changes").at(i));
      if (!batch[i]->file.empty()) batch[i]->entry.as_object()["file"] = batch[i]->file;
    }
    return {};
  }

  ImportPlan assemble(std::span<ImportChange> to_send) {
    constexpr std::array<std::string_view, 3> risks{"low", "high", "critical"};
    ImportPlan result{.batch_sizes = split_into_batches(to_send), .proposal = std::move(proposal_)};
    for (ImportChange& each : to_send)
      result.planned.file.changes.push_back(std::move(each.change));
    bool ok = true;
    const auto* risk = risks.begin();
    json::Array entries;
    for (ImportChange& each : changes_) {
      ok = ok && refusal_code(each).empty();
      const auto* own = std::ranges::find(risks, json::text(each.entry, "risk"));
      if (own != risks.end()) risk = std::max(risk, own);
      entries.push_back(std::move(each.entry));
    }
    json::Object plan{{"ok", ok}, {"risk", *risk}, {"needsApproval", needs_approval_}};
    plan["changes"] = std::move(entries);
    result.planned.plan = std::move(plan);
    return result;
  }

  Remote& remote_;
  const ImportOptions& options_;
  std::optional<files::InferredSchema> proposal_;
  std::vector<ImportChange> changes_;
  std::size_t requests_ = 0;
  bool needs_approval_ = false;
};

}  // namespace

CommandResult<ImportPlan> plan_import(Remote& remote, const ImportOptions& options) {
  return ImportPlanner(remote, options).plan();
}

}  // namespace settled::api
