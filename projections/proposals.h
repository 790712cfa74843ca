#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ledger/log/crypto.h"
#include "projections/store/rows.h"
#include "projections/view.h"

// What waits for a person: proposals, and break-glass applies that await their review. Each is
// known by the seq of its own event, and every later step names that as its `cause`.
namespace settled::projections {

enum class ProposalStatus : std::uint8_t {
  pending,
  applied,
  rejected,
  withdrawn,
  expired,
  stale,
  unreviewed,  // The last three are a break-glass apply's.
  accepted,
  disputed,
};

struct Proposal {
  const ledger::Event& event() const { return record->event(); }

  // As `recorded`, unless it has run out of time, or what it was made on has changed.
  ProposalStatus status(const View& view, Micros now) const;

  std::shared_ptr<const ledger::Record> record;
  std::vector<std::shared_ptr<const ledger::Record>> decisions;  // Oldest first.
  ProposalStatus recorded = ProposalStatus::pending;
  Seq carried_out = 0;  // The batch, or the intent, that it became.
};

// The history's term, among the types, for break-glass applies.
inline constexpr std::string_view break_glass_term = "break-glass";

// What an event with this verdict leaves of the proposal that is its cause.
ProposalStatus status_after(Verdict verdict);

void fold_proposals(const ledger::Event& event, RowWriter& rows);

std::optional<Proposal> find_proposal(const View& view, Seq seq);

// The newest proposal that a call with this keyed digest made; 0 if there is none.
Seq proposal_of_call(const View& view, const ledger::Hash& call);

// One that no event has closed yet.
struct OpenProposal {
  Seq seq = 0;
  Micros not_before = 0;  // Both are 0 for a break-glass apply.
  Micros expires = 0;
  std::string member;
};
std::vector<OpenProposal> open_proposals(const View& view);  // Oldest first.

// The events that have this one as their cause, oldest first.
std::vector<Seq> consequences_of(const View& view, Seq cause);

}  // namespace settled::projections

template <>
inline constexpr auto settled::names<settled::projections::ProposalStatus> =
    words("pending", "applied", "rejected", "withdrawn", "expired", "stale", "unreviewed",
          "accepted", "disputed");
