#include "replay/log_check.h"

#include <limits>

#include "ledger/json/parse.h"

namespace settled::replay {
namespace {

using ledger::Record;

// Follows one tenant's events from the first.
class TenantCheck {
 public:
  TenantCheck(TenantId id, std::vector<bool>& positions)
      : checked_{.id = id}, positions_(positions) {}

  Result<> next(const Record& record) {
    const ledger::Event& event = record.event();
    const std::span<const ledger::Hash> nodes = tree_.append(ledger::leaf_hash(record.envelope()));
    if (ledger::tag_of(nodes.front()) != record.tag()) {
      return altered(event, "its envelope does not match its hash");
    }
    SETTLED_TRY(check_parts(event));
    SETTLED_TRY(check_order(record));
    for (unsigned level = ledger::first_stored_level; level < nodes.size(); ++level) {
      if (record.node(level) == nodes[level]) continue;
      return fail(
          "one of events {} to {} of tenant {:08x} was altered: they do not match their "
          "node of the Merkle tree",
          event.seq - (Seq{1} << level) + 1, event.seq, event.tenant);
    }
    if (event.signer) {
      const auto body = json::parse(event.content(PartType::body));
      if (body) checked_.name = json::text(*body, "name");
      checked_.origin = ledger::origin(event.tenant, event.signer->epoch);
      checked_.public_key = event.signer->public_key;
    }
    return {};
  }

  CheckedTenant finish() {
    checked_.tree = {tree_.size(), tree_.root()};
    return checked_;
  }

 private:
  static std::unexpected<Error> altered(const ledger::Event& event, std::string_view how) {
    return fail("{} was altered: {}", ledger::describe_event(event.tenant, event.seq), how);
  }

  static Result<> check_parts(const ledger::Event& event) {
    for (std::size_t i = 0; i < event.parts.size(); ++i) {
      const ledger::Part& part = event.parts[i];
      if (ledger::bytes_of(ledger::sha256({part.salt, part.content})) == part.commitment) continue;
      return altered(event, fmt::format("its part {} ({}) {}", i + 1, name_of(part.type),
                                        part.erased ? "is gone, and no event erased it"
                                                    : "does not match its commitment"));
    }
    return {};
  }

  Result<> check_order(const Record& record) {
    const ledger::Event& event = record.event();
    if ((event.seq == 1) != (event.type == EventType::genesis)) {
      return altered(event, "a genesis comes first, and only there");
    }
    if (event.time < time_) return altered(event, "it is older than the event before it");
    const Position position = record.position();
    if (position <= position_ || position > positions_.size() || positions_[position - 1]) {
      return altered(event, "its commit position is out of place, or events before it are gone");
    }
    positions_[position - 1] = true;
    position_ = position;
    time_ = event.time;
    return {};
  }

  CheckedTenant checked_;
  std::vector<bool>& positions_;  // Those taken, by any tenant.
  ledger::Frontier tree_;
  Position position_ = 0;
  Micros time_ = std::numeric_limits<Micros>::min();
};

}  // namespace

Result<std::vector<CheckedTenant>> check_log(const ledger::Log& log, const Progress& progress) {
  constexpr std::uint64_t events_per_report = 1 << 16;
  constexpr std::uint64_t most_events = std::uint64_t{1} << 34;
  const auto sizes = log.tenants();
  SETTLED_TRY(sizes);
  std::uint64_t total = 0;
  for (const auto [tenant, size] : *sizes) {
    total += std::min(size, most_events);
    if (total >= most_events)
      return fail("{} cannot be real", ledger::describe_event(tenant, size));
  }
  if (total == 0) return fail("the log holds no event");

  std::vector<CheckedTenant> tenants;
  std::vector<bool> positions(total);
  std::uint64_t done = 0;
  const Result<> whole = log.check_head();
  for (const auto [tenant, size] : *sizes) {
    TenantCheck check(tenant, positions);
    SETTLED_TRY(log.scan(tenant, 1, size, [&](const Record& record) {
      if (++done % events_per_report == 0 && progress) progress(done, total);
      // Where the head shows that events are gone, that is the better account of a position.
      return record.position() > total && !whole ? whole : check.next(record);
    }));
    tenants.push_back(check.finish());
  }
  SETTLED_TRY(whole);
  return tenants;
}

}  // namespace settled::replay
