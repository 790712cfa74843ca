#include <CLI/CLI.hpp>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>

#include "api/cli/approve_command.h"
#include "api/cli/client_commands.h"
#include "api/cli/exit_status.h"
#include "api/cli/operator_commands.h"
#include "api/cli/past_commands.h"
#include "api/cli/terminal.h"
#include "api/cli/watch_command.h"

namespace settled::api {
namespace {

constexpr const char* client_group = "Commands that call a running server";
constexpr const char* operator_group = "Commands that open a data folder";

constexpr const char* program_footer = R"(Environment:
  SETTLED_URL   The server to call (default http://127.0.0.1:7411)
  SETTLED_KEY   The key to call it with
  NO_COLOR      Turns colour off

Exit status: 0 done, 1 refused or failed check, 2 wrong usage, 3 could not reach or open,
4 held for approval, 5 differences found under --exit-code.

`settled COMMAND --help` describes a command.)";

constexpr const char* point_footer =
    "A POINT is a sequence number, an RFC 3339 time, or a date (its end in UTC; for --from, its "
    "start).";

constexpr const char* change_file_footer = R"(FILE is JSON, YAML or TOML, for example:
  {"changes": [{"kind": "branding", "op": "set", "config": {"accentColor": "#0055ff"}}]}
A saved plan also has "expected": the hash of each key when it was planned.)";

constexpr const char* import_footer =
    R"(An id is the file's path below the given folder (or its name), less the extension:
  settled import config --kind service      config/prod/api.yaml becomes service/prod/api
If the kind is new, a definition is inferred from the files and applied with them.)";

// A subcommand, and the options that parsing fills in for it.
template <class Options>
struct Subcommand {
  CLI::App* parser;
  std::shared_ptr<Options> options;

  template <class Field, class Owner>
  CLI::Option* option(const std::string& name, Field Owner::* field, const std::string& type,
                      const std::string& help) const {
    return parser->add_option(name, (*options).*field, help)->type_name(type);
  }

  CLI::Option* flag(const std::string& name, bool Options::* field, const std::string& help) const {
    return parser->add_flag(name, (*options).*field, help);
  }

  void data_option() const {
    option("--data", &Options::data, "DIR", "The data folder")->required();
  }

  void json_flag() const { flag("--json", &Options::json, "Print one line of JSON"); }
};

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "settled " SETTLED_VERSION);
    app_.require_subcommand(0, 1);
    app_.get_formatter()->label("SUBCOMMAND", "COMMAND");
  }

  template <class Options>
  Subcommand<Options> add(const char* group, const std::string& name, const std::string& help,
                          ExitStatus (*command)(const Options&)) {
    auto options = std::make_shared<Options>();
    CLI::App* parser = app_.add_subcommand(name, help)->group(group);
    parser->callback([this, command, options] { status_ = command(*options); });
    return {.parser = parser, .options = options};
  }

  ExitStatus run(int argc, char** argv) {
    app_.footer(program_footer);  // Subcommands added after this would inherit it.
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& help_or_version) {
      app_.exit(help_or_version);
      return ExitStatus::done;
    } catch (const CLI::ParseError& error) {
      const auto chosen = app_.get_subcommands();
      print_problem(error.what());
      print_line(stderr, {{"See `settled " + (chosen.empty() ? "" : chosen[0]->get_name() + " ") +
                           "--help`."}});
      return ExitStatus::wrong_usage;
    }
    if (app_.get_subcommands().empty()) print_block(stderr, "", app_.help());
    return status_;
  }

 private:
  CLI::App app_{"A ledger of settings that people and agents read, plan and apply.", "settled"};
  ExitStatus status_ = ExitStatus::wrong_usage;
};

CLI::Validator known_format() { return CLI::IsMember({"json", "yaml", "toml"}).description(""); }

void add_reading_commands(CommandLine& line) {
  const auto get = line.add(client_group, "get", "Show settings, or the catalog of kinds", run_get);
  get.option("NAME", &GetOptions::names, "", "A kind, or a key: <kind>/<id>");
  get.option("--at", &GetOptions::at, "POINT", "As they were then");
  CLI::Option* out =
      get.option("--out", &GetOptions::out, "DIR", "Write files for `settled import`");
  get.option("--format", &GetOptions::format, "FORMAT", "Of those files: json, yaml or toml")
      ->check(known_format())
      ->needs(out)
      ->capture_default_str();
  get.json_flag();
  get.parser->footer(point_footer);

  const auto history =
      line.add(client_group, "history", "Show who changed what, newest first", run_history);
  history.option("KEY", &HistoryOptions::key, "", "Only events that name this key");
  history.option("--kind", &HistoryOptions::kind, "KIND", "Only events that name this kind");
  history.option("--type", &HistoryOptions::type, "TYPE",
                 "batch, proposal, decision, break-glass, sign-in, reveal and others");
  history.option("--actor", &HistoryOptions::actor, "WHO", "A member's e-mail address or id");
  history.option("--via", &HistoryOptions::via, "CHANNEL", "mcp, rest, cli, console or server");
  history.option("--outcome", &HistoryOptions::outcome, "OUTCOME",
                 "applied, stopped, held or decided");
  history.option("--risk", &HistoryOptions::risk, "RISK", "low, high or critical");
  history.option("--from", &HistoryOptions::from, "POINT", "The oldest to show");
  history.option("--to", &HistoryOptions::to, "POINT", "The newest to show");
  history.option("--limit", &HistoryOptions::limit, "N", "How many events at most")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->capture_default_str();
  history.json_flag();
  history.parser->footer(point_footer);

  const auto watch = line.add(client_group, "watch", "Show changes as they are applied", run_watch);
  watch.option("KIND", &WatchOptions::kinds, "", "Only changes of these kinds");
  watch.option("--after", &WatchOptions::after, "CURSOR", "Where to resume (default: now)");
  watch.flag("--json", &WatchOptions::json, "Print one line of JSON for each batch");
}

template <class Options>
void add_planning_options(const Subcommand<Options>& command) {
  command.option("--out", &Options::out, "PLAN",
                 "Apply nothing, and save a plan that holds until it is stale");
  command.flag("--exit-code", &Options::exit_code, "Apply nothing, and exit 5 if anything differs");
}

template <class Options>
void add_applying_options(const Subcommand<Options>& command) {
  command.flag("-y,--yes", &Options::yes, "Do not ask");
  command.option("--reason", &Options::reason, "TEXT", "Why, for the history");
  command.option("--ticket", &Options::ticket, "TEXT", "The ticket, for the history");
  command.option("--idempotency-key", &Options::idempotency_key, "KEY",
                 "A retry of a saved plan with the same key gets the first answer");
  command.flag("--break-glass", &Options::break_glass,
               "In an emergency: skip approval, and have someone else review it later");
}

template <class Options>
void add_file_options(const Subcommand<Options>& command, const char* footer) {
  command.flag("--yaml-booleans", &Options::yaml_booleans,
               "Read yes, no, on and off as booleans where no schema says");
  command.json_flag();
  command.parser->footer(footer);
}

void add_changing_commands(CommandLine& line) {
  const auto plan =
      line.add(client_group, "plan", "Show what a file of changes would do", run_plan);
  plan.option("FILE", &ChangeFileOptions::file, "", "The changes; - reads stdin")->required();
  add_planning_options(plan);
  add_file_options(plan, change_file_footer);

  const auto apply = line.add(client_group, "apply", "Show the plan, ask, and apply it", run_apply);
  apply.option("FILE", &ChangeFileOptions::file, "", "The changes or a saved plan; - reads stdin")
      ->required();
  add_applying_options(apply);
  add_file_options(apply, change_file_footer);

  const auto imports =
      line.add(client_group, "import", "Store JSON, YAML and TOML files as settings", run_import);
  imports.option("PATH", &ImportOptions::paths, "", "Files and folders; - reads stdin")->required();
  imports.option("--kind", &ImportOptions::kind, "KIND", "Their kind, stored or new")->required();
  CLI::Option* id = imports.option("--id", &ImportOptions::id, "ID", "The id of a single file");
  imports.flag("--prune", &ImportOptions::prune, "Delete what the kind holds and no file gives")
      ->excludes(id);
  imports
      .option("--format", &ImportOptions::format, "FORMAT",
              "json, yaml or toml, for a named file of another extension")
      ->check(known_format());
  add_planning_options(imports);
  add_applying_options(imports);
  add_file_options(imports, import_footer);
  // These would be lost: they belong to the `apply` of the saved plan.
  for (const char* name : {"--reason", "--ticket", "--idempotency-key", "--break-glass"}) {
    imports.parser->get_option(name)->excludes("--out");
  }
}

void add_past_commands(CommandLine& line) {
  const auto diff = line.add(client_group, "diff", "Compare the settings at two points", run_diff);
  diff.option("NAME", &DiffOptions::names, "", "Only these kinds and keys");
  diff.option("--from", &DiffOptions::from, "POINT", "The settings after this")->required();
  diff.option("--to", &DiffOptions::to, "POINT", "Against those after this (default: now)");
  diff.flag("--exit-code", &DiffOptions::exit_code, "Exit 5 if anything differs");
  diff.json_flag();
  diff.parser->footer(point_footer);

  const auto blame = line.add(client_group, "blame", "Show who set each field", run_blame);
  blame.option("KEY", &BlameOptions::key, "", "<kind>/<id>")->required();
  blame.option("--at", &BlameOptions::at, "POINT", "As it was then");
  blame.json_flag();
  blame.parser->footer(point_footer);

  const auto revert = line.add(client_group, "revert", "Take changes back", run_revert);
  revert.option("NAME", &RevertOptions::names, "", "Only these kinds and keys");
  CLI::Option* to = revert.option("--to", &RevertOptions::to, "POINT", "Return to this point");
  CLI::Option* undo = revert.option("--undo", &RevertOptions::undo, "SEQ,...", "Undo these events");
  undo->delimiter(',')->allow_extra_args(false)->excludes(to);
  CLI::Option* credential = revert.option("--credential", &RevertOptions::credential, "ID",
                                          "Undo what this key, or this member, did");
  CLI::Option* since = revert.option("--since", &RevertOptions::since, "POINT", "From then on");
  credential->excludes(to)->excludes(undo)->needs(since->needs(credential));
  revert.flag("--overwrite", &RevertOptions::overwrite, "Also undo what was changed again later");
  add_planning_options(revert);
  add_applying_options(revert);
  for (const char* name : {"--reason", "--ticket", "--idempotency-key", "--break-glass"}) {
    revert.parser->get_option(name)->excludes("--out");
  }
  revert.json_flag();
  revert.parser->footer(point_footer);
}

void add_approving_commands(CommandLine& line) {
  const auto approve = line.add(client_group, "approve",
                                "Decide a held batch, or list what is waiting", run_approve);
  CLI::Option* id = approve.option("ID", &ApproveOptions::id, "", "Such as p-12");
  approve.flag("--reject", &ApproveOptions::reject, "Reject it instead")->needs(id);
  approve.flag("--withdraw", &ApproveOptions::withdraw, "Take back your own instead")
      ->needs(id)
      ->excludes("--reject");
  approve.option("--comment", &ApproveOptions::comment, "TEXT", "For its author and the history")
      ->needs(id);
  approve.flag("-y,--yes", &ApproveOptions::yes, "Do not ask")->needs(id);
  approve.json_flag();
}

void add_relaying_commands(CommandLine& line) {
  const auto call =
      line.add(client_group, "call", "Call any capability and print its answer as JSON", run_call);
  call.option("NAME", &CallOptions::capability, "", "A capability, such as get_docs")->required();
  call.option("JSON", &CallOptions::arguments, "", "Its arguments (default {}); - reads stdin");
  call.json_flag();
  call.parser->footer("The server describes every capability at /openapi.json.");

  struct NoOptions {};
  line.add<NoOptions>(client_group, "mcp", "Serve MCP on stdio, as a bridge to the server",
                      [](const NoOptions& /*none*/) { return run_mcp_bridge(); });
}

void add_serving_commands(CommandLine& line) {
  const auto init =
      line.add(operator_group, "init", "Make a ledger and print its first keys, once", run_init);
  init.data_option();
  init.option("--tenant", &InitOptions::tenant, "NAME", "The first tenant")->capture_default_str();
  init.option("--owner", &InitOptions::owner, "EMAIL", "Its owner")->capture_default_str();
  init.option("--catalog", &InitOptions::catalog, "NAME", "The built-in kinds: platform or none")
      ->check(CLI::IsMember({"platform", "none"}).description(""))
      ->capture_default_str();
  init.option("--public-url", &InitOptions::public_url, "URL", "For the sign-in link")
      ->capture_default_str();
  init.json_flag();

  const auto serve = line.add(operator_group, "serve", "Serve MCP and REST", run_serve);
  serve.data_option();
  serve.option("--listen", &ServeOptions::listen, "HOST:PORT", "Port 0 picks a free one")
      ->capture_default_str();
  serve.option("--public-url", &ServeOptions::public_url, "URL",
               "Where people reach the server, for links");
  serve.option("--allow-host", &ServeOptions::allowed_hosts, "HOST",
               "A Host header to accept besides the loopback names");
  serve.option("--allow-origin", &ServeOptions::allowed_origins, "ORIGIN",
               "An Origin header to accept besides the server's own");
  serve.option("--allow-outbound", &ServeOptions::outbound_networks, "CIDR",
               "A private network that providers and webhooks may be in");
  serve.option("--provider-key", &ServeOptions::provider_keys, "VARIABLE=ORIGIN",
               "Let the key in this environment variable go to this provider");
  serve.option("--deployment-editor", &ServeOptions::deployment_editors, "EMAIL",
               "An admin of the first tenant who may change the kind `deployment`");
  serve.option("--cooling-off", &ServeOptions::cooling_off, "SECONDS",
               "In place of every tenant's cooling-off period, for a trial");
  serve.flag("--behind-proxy", &ServeOptions::behind_proxy,
             "Permit plain HTTP beyond loopback, as a proxy in front does TLS");
  serve.flag("--legacy-mcp-only", &ServeOptions::legacy_mcp_only,
             "Offer only the MCP revisions with a handshake");
  serve
      .option("--request-timeout", &ServeOptions::request_timeout, "SECONDS",
              "For a client to send a request, or take an answer")
      ->check(CLI::Range(1, 86'400).description(""))
      ->capture_default_str();
  serve.option("--log-level", &ServeOptions::log_level, "LEVEL", "debug, info, warn or error")
      ->check(CLI::IsMember({"debug", "info", "warn", "error"}).description(""))
      ->capture_default_str();
}

void add_maintenance_commands(CommandLine& line) {
  const auto verify = line.add(operator_group, "verify",
                               "Check the log, and the projections against a replay", run_verify);
  verify.data_option();
  verify.option("--checkpoint", &VerifyOptions::checkpoint, "FILE",
                "A checkpoint kept earlier, which the log must extend");

  struct FolderOnly {
    std::filesystem::path data;
  };
  line.add<FolderOnly>(operator_group, "rebuild", "Rebuild the projections from the log, offline",
                       [](const FolderOnly& options) { return run_rebuild(options.data); })
      .data_option();

  const auto recover = line.add(operator_group, "recover",
                                "Make a new owner key after a lost one, offline", run_recover);
  recover.data_option();
  recover.option("--owner", &RecoverOptions::owner, "EMAIL", "Who gets the key")->required();
  recover.option("--tenant", &RecoverOptions::tenant, "NAME", "Default: the first tenant");
  recover.option("--public-url", &RecoverOptions::public_url, "URL", "For the sign-in link")
      ->capture_default_str();
  recover.json_flag();
}

ExitStatus run_program(int argc, char** argv) {
  CommandLine line;
  add_reading_commands(line);
  add_changing_commands(line);
  add_past_commands(line);
  add_approving_commands(line);
  add_relaying_commands(line);
  add_serving_commands(line);
  add_maintenance_commands(line);
  const ExitStatus status = line.run(argc, argv);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    print_problem("cannot write to standard output");
    return ExitStatus::unreachable;
  }
  return status;
}

}  // namespace
}  // namespace settled::api

int main(int argc, char** argv) {
  return std::to_underlying(settled::api::run_program(argc, argv));
}
