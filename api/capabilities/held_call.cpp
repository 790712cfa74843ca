#include "api/capabilities/held_call.h"

#include <fmt/core.h>

#include <algorithm>

namespace settled::api {
namespace {

std::string held_call_context(const projections::View& view, Seq proposal) {
  return fmt::format("proposal {:08x} {}", view.tenant(), proposal);
}

}  // namespace

ledger::Sealed HeldCall::seal(const projections::View& view, Seq proposal) const {
  return view.keys().seal(fmt::format("{}{} {}", ledger::bytes_of(plan), capability, arguments),
                          held_call_context(view, proposal));
}

std::optional<HeldCall> HeldCall::open(const projections::View& view,
                                       const ledger::Event& proposal) {
  const auto part = std::ranges::find(proposal.parts, PartType::secret, &ledger::Part::type);
  const std::string text = view.or_fault(
      part == proposal.parts.end()
          ? fail("proposal {} holds no call", proposal.seq)
          : view.keys().unseal({std::string(part->content), std::string(part->wrapped_key)},
                               held_call_context(view, proposal.seq)));
  if (view.fault()) return std::nullopt;
  constexpr std::size_t name_at = sizeof(ledger::Hash);
  const std::size_t space = text.find(' ', name_at);
  HeldCall call{text.substr(name_at, space - name_at), text.substr(space + 1)};
  text.copy(call.plan.data(), call.plan.size());
  return call;
}

}  // namespace settled::api
