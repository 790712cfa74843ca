#include "api/cli/failure.h"

#include "api/cli/terminal.h"
#include "api/cli/views.h"

namespace settled::api {

ExitStatus conclude(const CommandResult<ExitStatus>& result, bool as_json) {
  if (result) return *result;
  const CommandFailure& failure = result.error();
  if (!failure.refusal.is_null()) {
    as_json ? print_json(failure.refusal) : show_refusal(stderr, failure.refusal);
  }
  if (!failure.message.empty()) print_problem(failure.message);
  return failure.status;
}

}  // namespace settled::api
