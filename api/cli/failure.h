#pragma once

#include <fmt/core.h>

#include <expected>
#include <string>
#include <utility>

#include "api/cli/exit_status.h"
#include "ledger/json/value.h"

namespace settled::api {

// Why a client command ends early: a problem on this side, or the server's refusal.
struct CommandFailure {
  ExitStatus status;
  std::string message;
  json::Value refusal;  // Null unless the server refused.
};

template <class T = void>
using CommandResult = std::expected<T, CommandFailure>;

template <class... Args>
std::unexpected<CommandFailure> give_up(ExitStatus status, fmt::format_string<Args...> format,
                                        Args&&... args) {
  return std::unexpected(CommandFailure{
      .status = status, .message = fmt::format(format, std::forward<Args>(args)...)});
}

// The command's exit status, after telling of its failure, if any: on stderr, or with `as_json` a
// refusal on stdout.
ExitStatus conclude(const CommandResult<ExitStatus>& result, bool as_json);

}  // namespace settled::api
