#include "api/capabilities/webhook_courier.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "api/capabilities/guarded.h"
#include "ledger/json/parse.h"
#include "ledger/rules/masks.h"
#include "ledger/rules/webhooks.h"
#include "projections/deliveries.h"

namespace settled::api {
namespace {

using projections::View;
using std::chrono::seconds;

constexpr seconds report_interval(1);
constexpr seconds pause_after_fault(60);
constexpr seconds longest_backoff(300);

// So that an event which grew old while the server was stopped is not given up at its first try.
constexpr seconds shortest_fatal_outage(3600);

// Bounds what a start reads again for a webhook that is told of little.
constexpr Seq most_unreported_events = 100'000;

seconds backoff_after(unsigned attempts) {
  return std::min(seconds(1U << std::min(attempts - 1, 16U)), longest_backoff);
}

}  // namespace

WebhookCourier::Clock::time_point WebhookCourier::due() {
  if (!engine_.takes_writes()) return never;  // What cannot be reported would be sent again.
  return std::min(sending_due(engine_.view(tenant_)), unreported_ ? report_at_ : never);
}

WebhookCourier::Clock::time_point WebhookCourier::sending_due(const View& view) {
  refresh_target(view);
  const bool is_behind = !ahead_.waiting.empty() || ahead_.through < view.seq();
  return view.fault() || (target_.enabled && is_behind) ? attempt_at_ : never;
}

// A changed webhook is tried at once, since the change may be what mends it.
void WebhookCourier::refresh_target(const View& view) {
  const rules::Resource stored = view.find(key_);
  if (stored.revision == target_.revision) return;
  Target target{.revision = stored.revision};
  if (stored.exists()) {
    const json::Value config = rules::open_config(view, key_, stored).clear;
    target.enabled = json::flag(config, "enabled");
    target.url = json::text(config, "url");
    target.url_is_secret = json::text(json::parse_trusted(stored.config), "url").empty();
    target.signing_key = rules::webhook_signing_key(json::text(config, "secret")).value_or("");
    if (const json::Value* patience = json::member(config, "retrySeconds"); !view.fault())
      target.patience = seconds(patience->to_number<std::int64_t>());
  }
  const Seq recorded = projections::delivered_through(view, key_);
  if (view.fault()) return;
  target_ = std::move(target);
  outage_.reset();
  attempt_at_ = {};
  // The log knows better only at a start, and of a webhook that was created anew.
  if (recorded > done_through()) {
    ahead_ = {.through = recorded};
    unreported_.reset();
  }
  if (recorded == 0) target_.enabled = false;
}

void WebhookCourier::work(const std::stop_token& stop, const std::stop_token& abort) {
  for (bool more = true; more && !stop.stop_requested() && engine_.takes_writes();) {
    more = step(abort);
    if (Clock::now() >= report_at_) report();
  }
}

bool WebhookCourier::step(const std::stop_token& abort) {
  const View view = engine_.view(tenant_);
  if (sending_due(view) > Clock::now()) return false;
  const auto read = guarded(view, 0, [&]() -> rules::Decision<> {
    if (ahead_.waiting.empty() && !view.fault()) read_ahead(view);
    return {};
  });
  if (!read) {
    attempt_at_ = Clock::now() + pause_after_fault;
    return false;
  }
  if (!ahead_.waiting.empty()) attempt(abort);
  return true;
}

void WebhookCourier::read_ahead(const View& view) {
  Announcements next = announcements_after(view, operator_rules_, key_, ahead_.through);
  const Seq recorded = projections::delivered_through(view, key_);
  if (view.fault()) return;
  ahead_ = std::move(next);
  if (!unreported_ && done_through() > recorded + most_unreported_events)
    unreported_ = {.from = recorded + 1, .to = done_through(), .through = done_through()};
}

void WebhookCourier::attempt(const std::stop_token& abort) {
  const Announcement& first = ahead_.waiting.front();
  const auto permits = [this](std::string_view ip) {
    return operator_rules_.addresses.permits_ip(ip);
  };
  auto sent = send_signed({target_.url, target_.signing_key, first.id, first.body, permits}, abort);
  if (sent) {
    outage_.reset();
    finish_first(Fate::delivered, std::nullopt);
  } else if (!abort.stop_requested()) {
    note_failure(std::move(sent.error()));
  }
}

void WebhookCourier::note_failure(PostFailure failure) {
  if (target_.url_is_secret) failure.detail.clear();
  const Announcement& first = ahead_.waiting.front();
  if (!outage_) {
    outage_ = {.since = Clock::now()};
    report();
    write({Fate::retrying, first.seq, first.seq, 1, done_through(), failure});
  }
  const std::chrono::microseconds age(wall_time() - first.time);
  if (age >= target_.patience &&
      Clock::now() - outage_->since >= std::min(target_.patience, shortest_fatal_outage)) {
    finish_first(Fate::abandoned, std::move(failure));
  } else {
    attempt_at_ = Clock::now() + backoff_after(++outage_->attempts);
  }
}

void WebhookCourier::finish_first(Fate fate, std::optional<PostFailure> failure) {
  const Seq seq = ahead_.waiting.front().seq;
  ahead_.waiting.pop_front();
  if (unreported_ && unreported_->fate != fate) report();
  if (!unreported_) unreported_ = {.fate = fate, .from = seq};
  unreported_->to = seq;
  unreported_->through = done_through();
  unreported_->failure = std::move(failure);
  ++unreported_->count;
}

void WebhookCourier::report() {
  if (const auto pending = std::exchange(unreported_, std::nullopt)) write(*pending);
}

void WebhookCourier::write(const DeliveryReport& report) {
  if (report.failure) {
    spdlog::warn("tenant={:08x} key={} delivery={} from={} to={} cause={}", tenant_, key_,
                 name_of(report.fate), report.from, report.to, report.failure->cause);
  }
  // A write that fails makes the server read-only, which ends all deliveries.
  std::ignore = engine_.run([&](Group& group) { report.append_to(group, tenant_, key_); });
  report_at_ = Clock::now() + report_interval;
}

Seq WebhookCourier::done_through() const {
  return ahead_.waiting.empty() ? ahead_.through : ahead_.waiting.front().seq - 1;
}

}  // namespace settled::api
