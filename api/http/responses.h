#pragma once

#include <cstdint>

#include "api/capabilities/answer.h"
#include "api/http/message.h"

// From answers and refusals to HTTP.
namespace settled::api {

// With the request's id, and Retry-After if there is a wait.
HttpResponse traced_response(unsigned status, std::string body, std::uint64_t request,
                             std::int64_t retry_after_ms = 0);

HttpResponse response_of(Answer answer, std::uint64_t request);

// For a refusal that no capability has seen, and so none has logged. Status 0 is the category's.
HttpResponse refusal_response(const rules::Refusal& refusal, const Trace& trace,
                              unsigned status = 0);

HttpResponse fault_response(HttpFault fault);

}  // namespace settled::api
