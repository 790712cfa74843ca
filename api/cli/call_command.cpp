#include <algorithm>
#include <cctype>

#include "api/cli/client_commands.h"
#include "api/cli/json_input.h"
#include "api/cli/remote.h"
#include "api/cli/terminal.h"
#include "ledger/error.h"
#include "ledger/json/write.h"

namespace settled::api {
namespace {

// The name becomes part of a URL.
bool could_name_capability(std::string_view name) {
  return !name.empty() && name.front() != '.' && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-';
  });
}

CommandResult<ExitStatus> call_and_print(const CallOptions& options) {
  if (!could_name_capability(options.capability)) {
    return give_up(ExitStatus::wrong_usage, "NAME must name a capability, such as get_settings");
  }
  auto remote = Remote::from_environment();
  SETTLED_TRY(remote);
  const auto arguments = options.arguments == standard_input
                             ? read_object(options.arguments)
                             : parse_object(options.arguments, "the JSON argument");
  SETTLED_TRY(arguments);

  const auto answer = remote->call(options.capability, *arguments);
  if (!answer && answer.error().refusal.is_null()) return std::unexpected(answer.error());
  const json::Value& shown = answer ? *answer : answer.error().refusal;
  options.json ? print_json(shown) : print_block(stdout, "", json::indented(shown));
  return answer ? ExitStatus::done : answer.error().status;
}

}  // namespace

ExitStatus run_call(const CallOptions& options) {
  return conclude(call_and_print(options), options.json);
}

}  // namespace settled::api
