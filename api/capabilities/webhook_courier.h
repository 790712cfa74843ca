#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>

#include "api/capabilities/announcements.h"
#include "api/capabilities/delivery_report.h"
#include "api/engine/engine.h"

namespace settled::api {

// Delivers one webhook's announcements in order and at least once, and reports its progress to the
// log at most once a second. It waits for nothing but a receiver and the log: whoever owns it calls
// work() when due() says so. One thread at a time.
class WebhookCourier {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::time_point never = Clock::time_point::max();

  WebhookCourier(Engine& engine, const rules::OperatorRules& operator_rules, TenantId tenant,
                 std::string key)
      : engine_(engine), operator_rules_(operator_rules), tenant_(tenant), key_(std::move(key)) {}

  // When there is next something to do, unless the log grows first.
  Clock::time_point due();

  // Does what is due. `stop` ends it after the present request, and `abort` cuts that short.
  void work(const std::stop_token& stop, const std::stop_token& abort);

  void report();  // Writes what the log does not know yet.

 private:
  using Fate = DeliveryReport::Fate;

  // The webhook as it is now.
  struct Target {
    Seq revision = 0;
    bool enabled = false;  // False also once it is deleted.
    std::string url;
    bool url_is_secret = false;
    std::string signing_key;
    std::chrono::seconds patience{};
  };

  // An unbroken run of failed attempts.
  struct Outage {
    Clock::time_point since;
    unsigned attempts = 0;
  };

  Clock::time_point sending_due(const projections::View& view);
  void refresh_target(const projections::View& view);
  bool step(const std::stop_token& abort);  // Whether there may be more to do now.
  void read_ahead(const projections::View& view);
  void attempt(const std::stop_token& abort);
  void note_failure(PostFailure failure);
  void finish_first(Fate fate, std::optional<PostFailure> failure);
  void write(const DeliveryReport& report);
  Seq done_through() const;

  Engine& engine_;
  const rules::OperatorRules& operator_rules_;
  TenantId tenant_;
  std::string key_;

  Target target_;
  Announcements ahead_;
  std::optional<Outage> outage_;
  Clock::time_point attempt_at_;
  std::optional<DeliveryReport> unreported_;
  Clock::time_point report_at_;
};

}  // namespace settled::api
