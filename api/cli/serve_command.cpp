#include <spdlog/spdlog.h>

#include <csignal>

#include "api/cli/logging.h"
#include "api/cli/operator_commands.h"
#include "api/cli/terminal.h"
#include "api/http/router.h"
#include "api/http/server.h"
#include "api/outbound/model_list.h"

namespace settled::api {
namespace {

void print_next_steps(const ListenAddress& address, std::string_view public_url) {
  const std::string url = address.url();
  const std::string program = program_invocation_name;
  print_block(
      stdout, "",
      fmt::format(
          "settled is serving on {0}\n\n"
          "The console is at {2}/. The first time, open the signInLink that `init` printed.\n"
          "Or, in another terminal, with the keys that `init` printed:\n"
          "  export SETTLED_URL={0} SETTLED_KEY=<ownerKey>\n"
          "  {1} get\n"
          "An MCP client connects to {0}/mcp with `Authorization: Bearer <agentKey>`.",
          url, program, public_url));
  (void)std::fflush(stdout);
}

std::string public_url_of(const ServeOptions& options, const ListenAddress& address) {
  if (!options.public_url.empty()) return origin_of(options.public_url);
  return options.behind_proxy && !options.allowed_hosts.empty()
             ? "https://" + options.allowed_hosts.front()
             : address.url();
}

Result<rules::OperatorRules> operator_rules_of(const ServeOptions& options) {
  if (!options.public_url.empty() && origin_of(options.public_url).empty())
    return fail("--public-url: expected a URL such as https://settings.example.com");
  auto addresses = rules::AddressRules::allowing(options.outbound_networks);
  if (!addresses) return fail("--allow-outbound: {}", addresses.error().message);
  rules::OperatorRules chosen{std::move(*addresses), options.deployment_editors};
  if (options.cooling_off > 0) chosen.cooling_off = Micros{options.cooling_off} * 1'000'000;
  for (const std::string& release : options.provider_keys) {
    const std::string variable = release.substr(0, release.find('='));
    const std::string origin = origin_of(release.substr(release.find('=') + 1));
    if (!variable.starts_with("TALE_PROVIDER_KEY_") || origin.empty()) {
      return fail(
          "--provider-key: expected the name of a variable and where its key may go, as in "
          "TALE_PROVIDER_KEY_ACME=https://api.acme.example");
    }
    if (std::getenv(variable.c_str()) == nullptr)
      return fail("--provider-key: {} is not set", variable);
    chosen.provider_key_origins[variable] = origin;
  }
  return chosen;
}

}  // namespace

ExitStatus run_serve(const ServeOptions& options) {
  auto address = ListenAddress::parse(options.listen);
  if (!address) {
    print_problem("--listen: " + address.error().message);
    return ExitStatus::wrong_usage;
  }
  if (!address->is_loopback && !options.behind_proxy) {
    print_problem(
        "beyond loopback, plain HTTP would send keys in clear; add --behind-proxy if a "
        "proxy in front of the server provides TLS");
    return ExitStatus::wrong_usage;
  }
  auto operator_rules = operator_rules_of(options);
  if (!operator_rules) {
    print_problem(operator_rules.error().message);
    return ExitStatus::wrong_usage;
  }
  (void)std::signal(SIGPIPE,
                    SIG_IGN);  // A log reader that goes away must not take the server along.
  start_logging(options.log_level);
  const auto engine = Engine::start({options.data}, Engine::Start::open);
  if (!engine) {
    print_problem(engine.error().message);
    return ExitStatus::unreachable;
  }

  SitePolicy sites{options.allowed_hosts, options.allowed_origins};
  if (!address->is_any)
    sites.hosts.push_back(address->url().substr(std::string_view("http://").size()));
  if (const std::string origin = origin_of(options.public_url); !origin.empty()) {
    sites.hosts.push_back(origin.substr(origin.rfind('/') + 1));
    sites.origins.push_back(origin);
  }
  Service service(**engine, std::move(*operator_rules));
  AuthEndpoint auth(service, ledger::DataFolder{options.data}.lockouts());
  const Router router(
      service, auth, std::move(sites),
      options.legacy_mcp_only ? McpEndpoint::Eras::legacy_only : McpEndpoint::Eras::both);
  auto server = HttpServer::listen(*address, router, std::chrono::seconds(options.request_timeout));
  if (!server) {
    print_problem(server.error().message);
    return ExitStatus::unreachable;
  }
  address->port = server->port();
  service.start(public_url_of(options, *address));
  print_next_steps(*address, service.operator_rules().public_url);
  server->run();
  spdlog::default_logger()->flush();
  return ExitStatus::done;
}

}  // namespace settled::api
