#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <sstream>

#include "api/cli/operator_commands.h"
#include "api/cli/terminal.h"
#include "api/engine/engine.h"
#include "ledger/json/parse.h"
#include "replay/rebuild.h"
#include "replay/verify.h"

// `verify` and `rebuild`: the two commands that read the whole log.
namespace settled::api {
namespace {

// Shows how far a replay is, on a terminal, and clears its line at the end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_) (void)std::fputs("\r\x1b[K", stderr);
  }

  replay::Progress reporter() {
    if (isatty(STDERR_FILENO) == 0) return nullptr;
    return [this](std::uint64_t done, std::uint64_t total) {
      shown_ = true;
      fmt::print(stderr, "\r{} of {} events ({}%)", done, total, done * 100 / total);
    };
  }

 private:
  bool shown_ = false;
};

ExitStatus report_error(const Error& error, ExitStatus status) {
  print_problem(error.message);
  return status;
}

void print_verified(const replay::Inspection& inspection, const replay::Verified& verified) {
  std::vector<Line> rows;
  Seq total = 0;
  for (const replay::CheckedTenant& tenant : verified.tenants) {
    total += tenant.tree.size;
    rows.push_back({{fmt::format("{:08x}", tenant.id)},
                    {tenant.name},
                    {std::to_string(tenant.tree.size)},
                    {ledger::to_base64(ledger::bytes_of(tenant.tree.root))}});
  }
  print_table({"TENANT", "NAME", "EVENTS", "MERKLE ROOT"}, rows);
  print_line(stdout, {{fmt::format("The log is sound: {} events.", total), Tone::good}});
  if (!inspection.log.has_head()) {
    print_line(stdout, {{"The head file is missing, so a loss of the newest events would not show.",
                         Tone::warning}});
  }
  std::string projections = "The projections match a replay.";
  if (!inspection.projections) {
    projections = "There are no projections; the server builds them when it starts.";
  } else if (verified.projected_events < total) {
    projections =
        fmt::format("The projections on disk match a replay of the {} events that they cover.",
                    verified.projected_events);
  }
  print_line(stdout, {{projections}});
}

}  // namespace

ExitStatus run_verify(const VerifyOptions& options) {
  std::ostringstream checkpoint;
  if (!options.checkpoint.empty() && !(checkpoint << std::ifstream(options.checkpoint).rdbuf())) {
    return report_error({"cannot read a checkpoint from " + options.checkpoint.string()},
                        ExitStatus::unreachable);
  }
  const ledger::DataFolder folder{options.data};
  std::error_code ignored;
  const auto inspection = replay::Inspection::open(folder);
  if (!inspection) {
    // A ledger that is there and does not open has failed the check.

    const bool there = std::filesystem::exists(folder.ledger() / "CURRENT", ignored);
    return report_error(inspection.error(), there ? ExitStatus::refused : ExitStatus::unreachable);
  }
  const auto verified = replay::verify(*inspection, ProgressLine().reporter());
  if (!verified) return report_error(verified.error(), ExitStatus::refused);

  // The answer of get_checkpoint does as well as the checkpoint within it.
  const auto saved_answer = json::parse(checkpoint.view());
  const std::string_view note =
      saved_answer ? json::text(*saved_answer, "checkpoint") : checkpoint.view();
  const auto extended =
      options.checkpoint.empty() ? 0 : replay::verify_extends(inspection->log, *verified, note);
  if (!extended) return report_error(extended.error(), ExitStatus::refused);

  print_verified(*inspection, *verified);
  if (*extended > 0)
    print_line(stdout, {{fmt::format("The log extends the checkpoint of {} events.", *extended)}});
  // An auditor's copy rightly has no keys. A backup without them, or with wrong ones, cannot serve.
  const auto keys = open_keys_of(inspection->log, folder);
  if (keys) return ExitStatus::done;
  if (std::filesystem::exists(folder.keys(), ignored))
    return report_error(keys.error(), ExitStatus::refused);
  print_line(stdout, {{"The keys are missing, so this folder cannot be served.", Tone::warning}});
  return ExitStatus::done;
}

ExitStatus run_rebuild(const std::filesystem::path& data) {
  const auto began = std::chrono::steady_clock::now();
  const ledger::DataFolder folder{data};
  const auto log = ledger::Log::open(folder, ledger::Log::Access::write);
  if (!log) return report_error(log.error(), ExitStatus::unreachable);
  const auto events = replay::rebuild(folder, *log, ProgressLine().reporter());
  if (!events) return report_error(events.error(), ExitStatus::refused);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  print_line(stdout, {{fmt::format("Rebuilt the projections from {} events in {:.1f} s.", *events,
                                   took.count())}});
  return ExitStatus::done;
}

}  // namespace settled::api
