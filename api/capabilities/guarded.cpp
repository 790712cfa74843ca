#include "api/capabilities/guarded.h"

#include <spdlog/spdlog.h>

namespace settled::api {

rules::Refusal storage_unavailable() {
  constexpr int retry_ms = 5000;
  return {rules::Category::unavailable,
          "DATABASE_UNAVAILABLE",
          "The ledger cannot serve this now. Nothing was changed.",
          "Try again later. The operator finds the cause in the server's log.",
          {{"retryAfterMs", retry_ms}}};
}

rules::Refusal report_fault(std::uint64_t request, const Error& fault) {
  spdlog::error("request={:016x} {}", request, fault.message);
  return storage_unavailable();
}

rules::Refusal report_exception(std::uint64_t request, const std::exception& error) {
  spdlog::error("request={:016x} internal error: {}", request, error.what());
  return {rules::Category::internal, "INTERNAL_ERROR", "The server failed at this call.",
          "Report it to the operator, with the requestId."};
}

}  // namespace settled::api
