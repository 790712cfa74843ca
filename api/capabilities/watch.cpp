#include "api/capabilities/watch.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <charconv>

#include "api/capabilities/point.h"
#include "api/capabilities/service.h"
#include "api/capabilities/wire.h"
#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"

namespace settled::api {
namespace {

using projections::View;
using rules::Category;
using rules::Decision;
using rules::Refusal;

constexpr int watch_retry_ms = 5000;

// Whatever was made of a view whose read failed is void.
Decision<> check_watched_view(const View& view, const Trace& trace) {
  if (!view.fault()) return {};
  spdlog::error("request={:016x} {}", trace.request, view.fault()->message);
  return std::unexpected(
      Refusal{Category::unavailable,
              "DATABASE_UNAVAILABLE",
              "The ledger cannot be read now.",
              "Resume from your cursor later. The operator finds the cause in the server's log.",
              {{"retryAfterMs", watch_retry_ms}}});
}

Decision<Seq> position_of_cursor(const View& now, std::string_view cursor) {
  constexpr std::size_t epoch_digits = 16;
  const std::string_view digits = cursor.substr(0, cursor.find(':'));
  std::uint64_t epoch = 0;
  const bool has_epoch =
      digits.size() == epoch_digits && cursor.size() > epoch_digits &&
      std::from_chars(digits.begin(), digits.end(), epoch, 16).ptr == digits.end();
  const auto seq = has_epoch ? parse_seq(cursor.substr(epoch_digits + 1)) : std::nullopt;
  if (!seq) {
    return std::unexpected(
        Refusal{Category::invalid_request, "INVALID_CURSOR", "This is not a cursor to watch from.",
                "Pass the id of the last event that you got, or the `cursor` of get_settings."});
  }
  if (epoch != now.profile().epoch || *seq > now.seq()) {
    return std::unexpected(Refusal{
        Category::conflict, "CURSOR_FORKED",
        "This cursor names history that this ledger does not have, as after a restore.",
        "Read everything again with get_settings, and watch from the `cursor` of its answer."});
  }
  return *seq;
}

// A misspelt kind would read as "never changes". A deleted one passes, so that its watchers resume.
Decision<> check_watched_kinds(const View& now, const std::vector<std::string>& kinds) {
  constexpr std::size_t most_kinds = 100;
  if (kinds.size() > most_kinds)
    return invalid_argument("/kinds", "too_big", "Name at most 100 kinds, or none for all.");
  std::vector<json::Issue> issues;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const std::string definition = rules::key_of(rules::definition_kind, kinds[i]);
    if (!rules::find_kind(now, kinds[i]) && now.find(definition).revision == 0)
      issues.push_back(unknown_kind(now, fmt::format("/kinds/{}", i)));
  }
  if (issues.empty()) return {};
  return std::unexpected(invalid_arguments(std::move(issues)));
}

Decision<> check_watch_scope(const Principal& principal) {
  if (principal.scopes.has(Scope::settings_read)) return {};
  return std::unexpected(insufficient_scope("watch", Scope::settings_read));
}

}  // namespace

Watch::Watch(Watches& watches, Principal principal, Trace trace, KeyFilter wants,
             std::uint64_t epoch, Seq position)
    : watches_(watches),
      principal_(std::move(principal)),
      trace_(std::move(trace)),
      wants_(std::move(wants)),
      epoch_(epoch),
      position_(position) {}

Watch::~Watch() { watches_.leave_place(principal_.tenant()); }

Decision<> Watch::advance(const Visitor& visit) {
  // The key is checked at the same event that bounds what is shown, so nothing that was applied
  // after a revocation can get out.
  const View now = watches_.engine_.view(principal_.tenant());
  Decision<> outcome = check_key(now);
  if (outcome) visit_batches(now, visit);
  if (now.fault()) outcome = check_watched_view(now, trace_);
  if (!outcome) log_refusal(trace_, "watch", outcome.error().code);
  return outcome;
}

Decision<> Watch::check_key(const View& now) {
  const Micros time = wall_time();
  if (now.seq() == newest_ && time <= principal_.expires.value_or(time)) return {};
  auto principal = authenticate(now, principal_.key, trace_.via, time);
  SETTLED_TRY(principal);
  principal_ = std::move(*principal);
  newest_ = now.seq();
  return check_watch_scope(principal_);
}

void Watch::visit_batches(const View& now, const Visitor& visit) {
  constexpr std::size_t most_steps = 256;
  std::vector<const AppliedChange*> shown;
  for (std::size_t steps = 0; steps < most_steps && is_behind();) {
    const auto run = watches_.batches_.run_with(now, position_ + 1);
    if (!run) return;
    const Seq last = std::min(run->last, newest_);
    // A large config counts for what it may have cost to read, shown or not.
    steps += last - position_ + (run->bytes >> 10U);
    for (auto batch = std::ranges::upper_bound(run->batches, position_, {}, &AppliedBatch::seq);
         batch != run->batches.end() && batch->seq <= last; ++batch) {
      shown.clear();
      for (const AppliedChange& change : batch->changes) {
        if (wants_(change.key) && rules::may_read(now, principal_.caller, change.key))
          shown.push_back(&change);
      }
      if (now.fault()) return;
      position_ = batch->seq;
      if (!shown.empty() && !visit({run, *batch, shown})) return;
    }
    position_ = last;
  }
}

Watches::Opened Watches::follow_kinds(Principal principal, Trace trace,
                                      std::vector<std::string> kinds, std::string_view after) {
  SETTLED_TRY(check_watch_scope(principal));
  const View now = engine_.view(principal.tenant());
  auto known = check_watched_kinds(now, kinds);
  SETTLED_TRY(check_watched_view(now, trace));
  SETTLED_TRY(known);
  const auto wants = [kinds = std::move(kinds)](std::string_view key) {
    return kinds.empty() || std::ranges::find(kinds, rules::kind_of(key)) != kinds.end();
  };
  return open(now, std::move(principal), std::move(trace), wants, after);
}

Watches::Opened Watches::follow_keys(Principal principal, Trace trace, Watch::KeyFilter wants) {
  SETTLED_TRY(check_watch_scope(principal));
  const View now = engine_.view(principal.tenant());
  return open(now, std::move(principal), std::move(trace), std::move(wants), "");
}

Decision<bool> Watches::may_follow(const Principal& principal, const Trace& trace,
                                   std::string_view key) const {
  const View now = engine_.view(principal.tenant());
  const auto kind = rules::find_kind(now, rules::kind_of(key));
  const bool allowed = check_watch_scope(principal) && kind && kind->shape_of(rules::id_of(key)) &&
                       key == rules::key_of(rules::kind_of(key), rules::id_of(key)) &&
                       rules::may_read(now, principal.caller, key);
  SETTLED_TRY(check_watched_view(now, trace));
  return allowed;
}

Watches::Opened Watches::open(const View& now, Principal principal, Trace trace,
                              Watch::KeyFilter wants, std::string_view after) {
  const std::uint64_t epoch = now.profile().epoch;
  SETTLED_TRY(check_watched_view(now, trace));
  auto position = after.empty() ? now.seq() : position_of_cursor(now, after);
  SETTLED_TRY(position);
  SETTLED_TRY(take_place(now.tenant()));
  spdlog::debug("request={:016x} via={} tenant={:08x} member={} key={} call=watch result=ok",
                trace.request, name_of(trace.via), now.tenant(), principal.caller.member,
                principal.caller.credential);
  return std::unique_ptr<Watch>(
      new Watch(*this, std::move(principal), std::move(trace), std::move(wants), epoch, *position));
}

// The last tenth of the places is for tenants that have few, so that none can shut out the others.
Decision<> Watches::take_place(TenantId tenant) {
  constexpr std::size_t few = 10;
  const std::scoped_lock lock(mutex_);
  std::size_t& of_tenant = open_by_tenant_[tenant];
  const std::size_t most = of_tenant < few ? most_open_ : most_open_ - (most_open_ / 10);
  if (open_ >= most) {
    return std::unexpected(Refusal{Category::unavailable,
                                   "TOO_MANY_STREAMS",
                                   "The server has all the streams that it takes.",
                                   "Try again, and follow several kinds on one stream.",
                                   {{"maxStreams", most}, {"retryAfterMs", watch_retry_ms}}});
  }
  ++of_tenant;
  ++open_;
  return {};
}

void Watches::leave_place(TenantId tenant) {
  const std::scoped_lock lock(mutex_);
  --open_by_tenant_[tenant];
  if (--open_ == 0) batches_.clear();
}

}  // namespace settled::api
