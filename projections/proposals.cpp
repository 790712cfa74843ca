#include "projections/proposals.h"

#include <algorithm>
#include <array>

#include "ledger/log/bytes.h"
#include "ledger/rules/change_control.h"

namespace settled::projections {
namespace {

std::string seq_key(Seq seq) {
  std::string key;
  ledger::append_big(key, seq);
  return key;
}

bool awaits_a_person(const ledger::Event& event) {
  return event.type == EventType::proposal || event.break_glass;
}

// Visits each event's seq and verdict.
void scan_consequences(const View& view, Seq cause,
                       const std::function<void(Seq, Verdict)>& visit) {
  const std::string prefix = seq_key(cause);
  view.scan_rows(Table::consequence, prefix, prefix, [&](std::string_view key, const Row& row) {
    const auto seq = ledger::load_big<Seq>(key.substr(prefix.size()));
    if (seq <= view.seq()) visit(seq, static_cast<Verdict>(row->front()));
    return true;
  });
}

}  // namespace

ProposalStatus status_after(Verdict verdict) {
  using enum ProposalStatus;
  constexpr std::array statuses{applied, pending, rejected, withdrawn,
                                expired, stale,   accepted, disputed};
  static_assert(statuses.size() == names<Verdict>.size());
  return statuses.at(std::to_underlying(verdict));
}

void fold_proposals(const ledger::Event& event, RowWriter& rows) {
  if (event.cause != 0) {
    rows.put(RowKey(event.tenant, Table::consequence, seq_key(event.cause) + seq_key(event.seq)),
             std::string(1, static_cast<char>(event.verdict)));
    if (event.verdict != Verdict::approve)
      rows.retract(RowKey(event.tenant, Table::open_proposal, seq_key(event.cause)));
  }
  if (!awaits_a_person(event)) return;
  const ledger::Hold hold = event.hold.value_or(ledger::Hold());
  std::string row;
  ledger::append_little<std::uint64_t>(row, hold.not_before);
  ledger::append_little<std::uint64_t>(row, hold.expires);
  rows.put(RowKey(event.tenant, Table::open_proposal, seq_key(event.seq)),
           row.append(event.actor.member));
  if (event.break_glass) {
    rows.post(RowKey(event.tenant, Table::type, break_glass_term), event.seq);
  } else {
    rows.put(RowKey(event.tenant, Table::proposed_call, event.content(PartType::idempotency)),
             seq_key(event.seq));
  }
}

ProposalStatus Proposal::status(const View& view, Micros now) const {
  if (recorded != ProposalStatus::pending) return recorded;
  const bool moved_on = view.find(rules::control_kind).revision != event().control_revision ||
                        std::ranges::any_of(event().changes, [&](const ledger::Change& change) {
                          return view.find(change.key).revision != change.previous;
                        });
  if (moved_on) return ProposalStatus::stale;
  return now >= event().hold.value().expires ? ProposalStatus::expired : recorded;
}

std::optional<Proposal> find_proposal(const View& view, Seq seq) {
  Proposal proposal{.record = seq == 0 || seq > view.seq() ? nullptr : view.record(seq)};
  if (!proposal.record || !awaits_a_person(proposal.event())) return std::nullopt;
  if (proposal.event().break_glass) proposal.recorded = ProposalStatus::unreviewed;
  scan_consequences(view, seq, [&](Seq later, Verdict verdict) {
    proposal.recorded = status_after(verdict);
    if (verdict == Verdict::none) {
      proposal.carried_out = later;
    } else if (auto decision = view.record(later)) {
      proposal.decisions.push_back(std::move(decision));
    }
  });
  return proposal;
}

Seq proposal_of_call(const View& view, const ledger::Hash& call) {
  const Row row = view.row(Table::proposed_call, ledger::bytes_of(call));
  return row ? ledger::load_big<Seq>(*row) : 0;
}

std::vector<OpenProposal> open_proposals(const View& view) {
  std::vector<OpenProposal> open;
  view.scan_rows(Table::open_proposal, "", "", [&](std::string_view key, const Row& row) {
    const auto time_at = [&](std::size_t offset) {
      return static_cast<Micros>(
          ledger::load_little<std::uint64_t>(std::string_view(*row).substr(offset)));
    };
    open.push_back({ledger::load_big<Seq>(key), time_at(0), time_at(sizeof(Micros)),
                    row->substr(2 * sizeof(Micros))});
    return true;
  });
  return open;
}

std::vector<Seq> consequences_of(const View& view, Seq cause) {
  std::vector<Seq> later;
  scan_consequences(view, cause, [&](Seq seq, Verdict /*verdict*/) { later.push_back(seq); });
  return later;
}

}  // namespace settled::projections
