#pragma once

#include <cstdint>
#include <exception>
#include <type_traits>

#include "ledger/rules/refusal.h"
#include "projections/view.h"

namespace settled::api {

rules::Refusal storage_unavailable();

// Each logs the cause, and gives the refusal that tells nothing of it.
rules::Refusal report_fault(std::uint64_t request, const Error& fault);
rules::Refusal report_exception(std::uint64_t request, const std::exception& error);

// Runs a step that decides from `view`. Whatever it made of a view whose read failed is void, and
// an exception from a library fails this one request, not the server.
template <class Step>
std::invoke_result_t<Step> guarded(const projections::View& view, std::uint64_t request,
                                   const Step& step) {
  try {
    auto decision = step();
    if (const auto& fault = view.fault()) return std::unexpected(report_fault(request, *fault));
    return decision;
  } catch (const std::exception& error) {
    return std::unexpected(report_exception(request, error));
  }
}

}  // namespace settled::api
