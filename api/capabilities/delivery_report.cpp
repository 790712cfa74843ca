#include "api/capabilities/delivery_report.h"

#include "ledger/json/write.h"
#include "projections/deliveries.h"

namespace settled::api {
namespace {

std::string report_body(const DeliveryReport& report) {
  json::Object body{{"state", name_of(report.fate)},
                    {"from", report.from},
                    {"to", report.to},
                    {"count", report.count},
                    {"through", report.through}};
  if (const auto& failure = report.failure) {
    body["cause"] = failure->cause;
    if (failure->status != 0) body["status"] = failure->status;
    if (!failure->detail.empty()) body["detail"] = failure->detail;
  }
  return json::canonical(body);
}

}  // namespace

void DeliveryReport::append_to(Group& group, TenantId tenant, std::string_view webhook_key) const {
  const Seq recorded = projections::delivered_through(group.view(tenant), webhook_key);
  if (recorded == 0 || recorded > through) return;
  ledger::Change change{.key = webhook_key, .action = Action::act};
  if (fate != Fate::delivered) {
    change.outcome = Outcome::failed;
    change.refusal = fate == Fate::retrying ? "WEBHOOK_FAILING" : "WEBHOOK_ABANDONED";
  }
  ledger::Event event{
      .type = EventType::delivery, .tenant = tenant, .via = Channel::server, .changes = {change}};
  const std::string body = report_body(*this);
  event.add_part(PartType::body, body);
  group.append(std::move(event));
}

}  // namespace settled::api
