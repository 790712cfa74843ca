#include "api/mcp/decision_wait.h"

#include <chrono>
#include <utility>

#include "api/capabilities/guarded.h"
#include "api/capabilities/held_answer.h"

namespace settled::api {
namespace {

// The official clients give up on a request after 60 seconds.
constexpr std::chrono::seconds longest_decision_wait(45);

// The key may have been revoked since the call was made.
HeldAnswer held_answer_now(const Service& service, const Principal& principal, const Trace& trace,
                           Seq proposal) {
  const projections::View view = service.engine().view(principal.tenant());
  auto held = guarded(view, trace.request, [&]() -> rules::Decision<HeldAnswer> {
    auto current = authenticate(view, principal.key, trace.via, wall_time());
    SETTLED_TRY(current);
    const Call call{.keys = view.keys(),
                    .operator_rules = service.operator_rules(),
                    .principal = std::move(*current),
                    .trace = trace};
    return answer_to_held_call(call, view, proposal);
  });
  return held ? std::move(*held) : HeldAnswer{refuse(held.error(), trace)};
}

class DecisionWait final : public Stream {
 public:
  DecisionWait(const Exchange& exchange, Seq proposal, std::unique_ptr<Watch> place)
      : service_(exchange.service),
        principal_(exchange.principal),
        trace_(exchange.trace),
        id_(exchange.responder.id()),
        era_(exchange.responder.era()),
        proposal_(proposal),
        place_(std::move(place)) {}

  void ask_first(OpenPrompts& prompts, json::Value elicitation) {
    const std::string& id = prompt_.emplace(prompts, principal_.caller.credential).id();
    elicitation.as_object()["elicitationId"] = id;
    send(unsent_, {{"id", id}, {"method", "elicitation/create"}, {"params", elicitation}});
  }

  Progress read(std::string& out) override {
    out += std::exchange(unsent_, {});
    const auto now = std::chrono::steady_clock::now();
    const bool is_over = now >= deadline_ || (prompt_ && prompt_->consent() == Consent::refused);
    // A busy ledger asks after every commit, which is far more often than a person could notice.
    if (!is_over && now < look_at_) return Progress::caught_up;
    look_at_ = now + std::chrono::milliseconds(100);
    const HeldAnswer held = held_answer_now(service_, principal_, trace_, proposal_);
    if (held.is_open && !is_over) return Progress::caught_up;
    conclude(out, held);
    return Progress::ended;
  }

  void close(std::string& out) override {
    out += std::exchange(unsent_, {});
    conclude(out, held_answer_now(service_, principal_, trace_, proposal_));
  }

 private:
  static void send(std::string& out, json::Object message) {
    message["jsonrpc"] = "2.0";
    out.append("data: ").append(json::compact(message)).append("\n\n");
  }

  void conclude(std::string& out, const HeldAnswer& held) const {
    if (prompt_ && prompt_->consent() == Consent::awaited) {
      send(out, {{"method", "notifications/cancelled"},
                 {"params", json::Object{{"requestId", prompt_->id()}}}});
    } else if (prompt_ && prompt_->consent() == Consent::given && !held.is_open) {
      send(out, {{"method", "notifications/elicitation/complete"},
                 {"params", json::Object{{"elicitationId", prompt_->id()}}}});
    }
    Responder responder(id_, era_, [&out](const McpResponse& response) {
      out.append("data: ").append(response.body).append("\n\n");
    });
    respond_as_tool(responder, held.answer, false);
  }

  const Service& service_;
  Principal principal_;
  Trace trace_;
  json::Value id_;
  Era era_;
  Seq proposal_;
  std::unique_ptr<Watch> place_;  // Never advanced: it counts this among the server's streams.
  std::optional<OpenPrompts::Prompt> prompt_;
  std::string unsent_;
  std::chrono::steady_clock::time_point look_at_;
  std::chrono::steady_clock::time_point deadline_ =
      std::chrono::steady_clock::now() + longest_decision_wait;
};

}  // namespace

void answer_when_decided(Exchange& exchange, Seq proposal, json::Value elicitation) {
  auto place = exchange.watches.follow_keys(exchange.principal, exchange.trace,
                                            [](std::string_view /*key*/) { return false; });
  if (!place) return answer_as_it_stands(exchange, proposal);
  auto wait = std::make_unique<DecisionWait>(exchange, proposal, std::move(*place));
  if (!elicitation.is_null()) wait->ask_first(exchange.prompts, std::move(elicitation));
  exchange.responder.stream(std::move(wait));
}

void answer_as_it_stands(Exchange& exchange, Seq proposal) {
  const HeldAnswer held =
      held_answer_now(exchange.service, exchange.principal, exchange.trace, proposal);
  respond_as_tool(exchange.responder, held.answer, false);
}

}  // namespace settled::api
