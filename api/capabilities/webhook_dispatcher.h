#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>

#include "api/capabilities/webhook_courier.h"

namespace settled::api {

// Keeps a courier for every webhook of every tenant, and gives each a thread for as long as it has
// something to do, so that no receiver can hold up another. It sleeps while the log stands still.
class WebhookDispatcher {
 public:
  WebhookDispatcher(Engine& engine, const rules::OperatorRules& operator_rules)
      : engine_(engine),
        operator_rules_(operator_rules),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}
  WebhookDispatcher(const WebhookDispatcher&) = delete;
  WebhookDispatcher& operator=(const WebhookDispatcher&) = delete;
  ~WebhookDispatcher();  // Gives open requests half a second, and reports all progress.

 private:
  using Clock = WebhookCourier::Clock;

  struct Route {
    WebhookCourier courier;  // Belongs to `thread` while `busy`.
    std::atomic<bool> busy = false;
    std::jthread thread;
  };

  void run(const std::stop_token& stop);
  void find_webhooks();
  Clock::time_point start_due_couriers(const std::stop_token& stop);  // When the next is due.
  void wake();

  Engine& engine_;
  const rules::OperatorRules& operator_rules_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool woken_ = false;
  std::stop_source abort_;

  std::map<TenantId, Seq> listed_at_;  // The last event about webhooks when they were listed.
  std::map<std::pair<TenantId, std::string>, Route> routes_;
  std::jthread thread_;
};

}  // namespace settled::api
