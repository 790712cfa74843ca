#pragma once

#include <optional>
#include <string>

#include "ledger/log/keyring.h"
#include "projections/view.h"

namespace settled::api {

// The call behind a proposal, to be made again once it is approved. Its arguments may hold secrets,
// so the proposal's event keeps it sealed.
struct HeldCall {
  std::string capability;
  std::string arguments;  // Canonical.
  ledger::Hash plan{};    // A keyed digest of what the call would have done.

  ledger::Sealed seal(const projections::View& view, Seq proposal) const;

  // Nothing only after a fault.
  static std::optional<HeldCall> open(const projections::View& view, const ledger::Event& proposal);
};

}  // namespace settled::api
