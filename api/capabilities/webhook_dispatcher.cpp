#include "api/capabilities/webhook_dispatcher.h"

#include <algorithm>
#include <ranges>

#include "ledger/rules/webhooks.h"

namespace settled::api {

WebhookDispatcher::~WebhookDispatcher() {
  thread_.request_stop();
  thread_.join();
  {
    // A request that is cut short is sent again after the next start, though it may have arrived.
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::milliseconds(500), [this] {
      return std::ranges::none_of(routes_,
                                  [](const auto& each) { return each.second.busy.load(); });
    });
  }
  abort_.request_stop();
  for (Route& route : routes_ | std::views::values) {
    if (route.thread.joinable()) route.thread.join();
    route.courier.report();
  }
}

void WebhookDispatcher::run(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds rest(50);  // However fast the log grows.
  constexpr std::chrono::hours longest_sleep(1);
  CommitSignal& commits = engine_.commits();
  while (!stop.stop_requested()) {
    const std::uint64_t seen = commits.count();
    find_webhooks();
    const auto next = std::min(start_due_couriers(stop), Clock::now() + longest_sleep);

    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, rest, [] { return false; });
    lock.unlock();

    commits.await(this, seen, [this] { wake(); });
    lock.lock();
    changed_.wait_until(lock, stop, next, [this] { return woken_; });
    woken_ = false;
    lock.unlock();
    // Other followers rely on the one that is woken, so this must not be it while it is busy.
    commits.cancel(this);
    commits.pass_on();
  }
}

void WebhookDispatcher::find_webhooks() {
  for (const TenantId tenant : projections::list_tenants(engine_.view(system_tenant))) {
    const projections::View view = engine_.view(tenant);
    const Seq latest = view.latest(projections::Table::kind, rules::webhook_kind, view.seq());
    if (latest == 0 || latest == listed_at_[tenant]) continue;
    view.each(rules::webhook_kind, [&](std::string_view key, const rules::Resource& /*stored*/) {
      routes_.try_emplace({tenant, std::string(key)},
                          WebhookCourier(engine_, operator_rules_, tenant, std::string(key)));
    });
    if (!view.fault()) listed_at_[tenant] = latest;
  }
  std::erase_if(routes_, [this](const auto& each) {
    const auto& [tenant, key] = each.first;
    const projections::View view = engine_.view(tenant);
    return !each.second.busy && !view.find(key).exists() && !view.fault();
  });
}

WebhookDispatcher::Clock::time_point WebhookDispatcher::start_due_couriers(
    const std::stop_token& stop) {
  Clock::time_point next = WebhookCourier::never;
  for (Route& route : routes_ | std::views::values) {
    if (route.busy) continue;
    if (const Clock::time_point due = route.courier.due(); due > Clock::now()) {
      next = std::min(next, due);
      continue;
    }
    route.busy = true;
    route.thread = std::jthread([this, &route, stop] {
      route.courier.work(stop, abort_.get_token());
      route.busy = false;
      wake();
    });
  }
  return next;
}

void WebhookDispatcher::wake() {
  const std::scoped_lock lock(mutex_);
  woken_ = true;
  changed_.notify_all();
}

}  // namespace settled::api
