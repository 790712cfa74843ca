#include <fmt/core.h>

#include "api/capabilities/tenants.h"
#include "api/cli/logging.h"
#include "api/cli/operator_commands.h"
#include "api/cli/terminal.h"
#include "api/engine/engine.h"
#include "api/outbound/model_list.h"
#include "ledger/log/key_file.h"

// `init` and `recover`: the two commands that hand out an owner's key.
namespace settled::api {
namespace {

namespace fs = std::filesystem;

std::string refusal_for_operator(const rules::Refusal& refusal) {
  const json::Value data = refusal.data;
  const json::Array& issues = json::items(data, "issues");
  if (issues.empty()) return refusal.error + " " + refusal.hint;
  if (json::text(issues[0], "path") == "name") {
    return "--tenant takes 1 to 100 printable characters, with no space at either end";
  }
  return "--owner takes an e-mail address";
}

// Empty, once the problem has been printed.
std::string origin_for_links(std::string_view public_url) {
  std::string origin = origin_of(public_url);
  if (origin.empty())
    print_problem("--public-url: expected a URL such as https://settings.example.com");
  return origin;
}

// Runs `decide` in the commit loop of a folder that no server has open.
std::expected<json::Value, ExitStatus> decide_offline(
    const fs::path& data, Engine::Start start,
    const std::function<rules::Decision<json::Value>(Group&, const ledger::Keyring&)>& decide) {
  start_logging("warn");
  const auto engine = Engine::start({data}, start);
  rules::Decision<json::Value> decision;
  const Result<> stored =
      !engine ? std::unexpected(engine.error())
              : (*engine)->run([&](Group& group) { decision = decide(group, (*engine)->keys()); });
  if (stored && decision) return std::move(*decision);
  print_problem(stored ? refusal_for_operator(decision.error()) : stored.error().message);
  return std::unexpected(stored ? ExitStatus::refused : ExitStatus::unreachable);
}

Result<> make_private_folder(const fs::path& path) {
  std::error_code error;
  const bool is_new = fs::create_directories(path, error);
  if (!error && !fs::is_empty(path, error) && !error) {
    return fail("{} is not empty; init makes a new ledger, and never touches an existing one",
                path.string());
  }
  if (!error) fs::permissions(path, fs::perms::owner_all, error);
  if (error) return fail("cannot make {}: {}", path.string(), error.message());
  return is_new ? ledger::sync_folder(path / "..") : Result<>();
}

void print_founding(const InitOptions& options, const json::Value& founded) {
  print_block(
      stdout, "",
      fmt::format(
          "Made a ledger in {0} for the tenant {1}, owned by {2}.\n"
          "The first two keys and the link are shown this once: keep them.\n\n"
          "  ownerKey     {3}\n"
          "  agentKey     {4}\n"
          "  verifierKey  {5}\n"
          "  signInLink   {7}\n\n"
          "Serve it:\n"
          "  {6} serve --data {0}\n"
          "Then open the signInLink in a browser, to choose your password for the console.\n"
          "Use it from a terminal:\n"
          "  export SETTLED_KEY={3}\n"
          "Connect an MCP client:\n"
          "  URL     {8}/mcp\n"
          "  header  Authorization: Bearer {4}\n"
          "  or, over stdio, the command `{6} mcp` with the agentKey in SETTLED_KEY",
          options.data.string(), options.tenant, options.owner, json::text(founded, "ownerKey"),
          json::text(founded, "agentKey"), json::text(founded, "verifierKey"),
          program_invocation_name, json::text(founded, "signInLink"),
          origin_of(options.public_url)));
}

}  // namespace

ExitStatus run_init(const InitOptions& options) {
  const Founding founding{options.tenant, options.owner,
                          named_or(options.catalog, rules::Catalog::platform),
                          origin_for_links(options.public_url)};
  if (founding.public_url.empty()) return ExitStatus::wrong_usage;
  if (const auto checked = check_founding(founding); !checked) {
    print_problem(refusal_for_operator(checked.error()));
    return ExitStatus::wrong_usage;
  }
  if (const Result<> made = make_private_folder(options.data); !made) {
    print_problem(made.error().message);
    return ExitStatus::refused;
  }
  const auto founded = decide_offline(options.data, Engine::Start::create,
                                      [&](Group& group, const ledger::Keyring& keys) {
                                        return found_deployment(group, keys, founding);
                                      });
  if (!founded) return founded.error();
  // RocksDB syncs what is inside its folders, but not the folders' own names.
  if (const Result<> synced = ledger::sync_folder(options.data); !synced) {
    print_problem(synced.error().message);
    return ExitStatus::unreachable;
  }
  options.json ? print_json(*founded) : print_founding(options, *founded);
  return ExitStatus::done;
}

ExitStatus run_recover(const RecoverOptions& options) {
  if (const auto checked = check_founding({.name = "any", .owner = options.owner}); !checked) {
    print_problem(refusal_for_operator(checked.error()));
    return ExitStatus::wrong_usage;
  }
  const std::string origin = origin_for_links(options.public_url);
  if (origin.empty()) return ExitStatus::wrong_usage;
  const auto recovered =
      decide_offline(options.data, Engine::Start::open, [&](Group& group, const ledger::Keyring&) {
        return recover_ownership(group, options.tenant, options.owner, origin);
      });
  if (!recovered) return recovered.error();
  if (options.json) {
    print_json(*recovered);
    return ExitStatus::done;
  }
  print_block(
      stdout, "",
      fmt::format(
          "{} {} an owner of the tenant {}. The history records this recovery.\n"
          "Their new key, and a link that sets their password, are shown this once:\n\n"
          "  ownerKey    {}\n"
          "  signInLink  {}\n\n"
          "The lost key still works. Start the server, find its id with `settled get access-key`,\n"
          "and revoke it: settled call revoke_key '{{\"id\": \"<id>\"}}'",
          options.owner,
          json::flag(*recovered, "added") ? "was no member, and has been added as" : "is",
          json::text(*recovered, "tenant"), json::text(*recovered, "ownerKey"),
          json::text(*recovered, "signInLink")));
  return ExitStatus::done;
}

}  // namespace settled::api
