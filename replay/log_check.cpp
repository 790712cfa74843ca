#include "replay/log_check.h"

#include <atomic>
#include <limits>

#include "ledger/json/parse.h"
#include "ledger/log/stored_tree.h"

namespace settled::replay {
namespace {

using ledger::Record;

// Shows that the commit positions are 1 to the number of events, each once. From any thread.
class Positions {
 public:
  explicit Positions(std::uint64_t count) : count_(count), taken_((count / 64) + 1) {}

  bool exists(Position position) const { return position <= count_; }

  // Whether it was still free.
  bool take(Position position) {
    const std::uint64_t bit = std::uint64_t{1} << (position % 64);
    return exists(position) && (taken_[position / 64].fetch_or(bit) & bit) == 0;
  }

 private:
  std::uint64_t count_;
  std::vector<std::atomic<std::uint64_t>> taken_;
};

// Follows consecutive events of one tenant.
class StretchCheck {
 public:
  explicit StretchCheck(Positions& positions) : positions_(positions) {}

  // Takes what comes before `stretch` from the log as it stands. The checks of the stretches
  // before it show that to be true.
  Result<> begin(const ledger::Log& log, const Stretch& stretch) {
    if (stretch.first == 1) return {};
    auto tree = ledger::StoredTree(log, stretch.tenant, stretch.first - 1).frontier();
    SETTLED_TRY(tree);
    const auto before = log.read(stretch.tenant, stretch.first - 1);
    SETTLED_TRY(before);
    tree_ = std::move(*tree);
    position_ = before->position();
    time_ = before->event().time;
    return {};
  }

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
    return {};
  }

 private:
  static std::unexpected<Error> altered(const ledger::Event& event, std::string_view how) {
    return fail("{} was altered: {}", ledger::describe_event(event.tenant, event.seq), how);
  }

  static Result<> check_parts(const ledger::Event& event) {
    for (std::size_t i = 0; i < event.parts.size(); ++i) {
      const ledger::Part& part = event.parts[i];
      if (!part.erased &&
          ledger::bytes_of(ledger::sha256({part.salt, part.content})) == part.commitment)
        continue;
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
    if (record.position() <= position_ || !positions_.take(record.position())) {
      return altered(event, "its commit position is out of place, or events before it are gone");
    }
    position_ = record.position();
    time_ = event.time;
    return {};
  }

  Positions& positions_;
  ledger::Frontier tree_;
  Position position_ = 0;
  Micros time_ = std::numeric_limits<Micros>::min();
};

// Requires a tenant whose events have passed.
Result<CheckedTenant> describe_tenant(const ledger::Log& log, TenantId tenant, Seq size) {
  const auto genesis = log.read(tenant, 1);
  SETTLED_TRY(genesis);
  const auto tree = ledger::StoredTree(log, tenant, size).frontier();
  SETTLED_TRY(tree);
  const ledger::Signer& signer = genesis->event().signer.value();
  const json::Value body = json::parse(genesis->event().content(PartType::body)).value_or(nullptr);
  return CheckedTenant{.id = tenant,
                       .name = std::string(json::text(body, "name")),
                       .origin = ledger::origin(tenant, signer.epoch),
                       .public_key = std::string(signer.public_key),
                       .tree = {size, tree->root()}};
}

}  // namespace

Result<std::vector<CheckedTenant>> check_log(const ledger::Log& log, const Progress& progress) {
  constexpr std::uint64_t events_per_segment = 16'384;
  const auto sizes = log.tenants();
  SETTLED_TRY(sizes);
  if (sizes->empty()) return fail("the log holds no event");
  std::vector<Stretch> everything;
  std::uint64_t total = 0;
  for (const auto [tenant, size] : *sizes) {
    everything.push_back({tenant, 1, size});
    total += size;
  }

  Positions positions(total);
  const Result<> whole = log.check_head();
  const auto check_segment = [&](const Segment& segment, const AwaitTurn&) -> Result<> {
    for (const Stretch& stretch : segment) {
      StretchCheck check(positions);
      SETTLED_TRY(check.begin(log, stretch));
      SETTLED_TRY(log.scan(stretch.tenant, stretch.first, stretch.last, [&](const Record& record) {
        // Where the head shows that events are gone, that is the better account of a position.
        return !whole && !positions.exists(record.position()) ? whole : check.next(record);
      }));
    }
    return {};
  };
  SETTLED_TRY(for_each_segment(everything, events_per_segment, progress, check_segment));
  SETTLED_TRY(whole);

  std::vector<CheckedTenant> tenants;
  for (const auto [tenant, size] : *sizes) {
    auto checked = describe_tenant(log, tenant, size);
    SETTLED_TRY(checked);
    tenants.push_back(std::move(*checked));
  }
  return tenants;
}

}  // namespace settled::replay
