#include <fmt/core.h>

#include "api/capabilities/held_answer.h"
#include "api/capabilities/point.h"
#include "api/capabilities/proposal_view.h"
#include "api/mcp/client_session.h"
#include "api/mcp/decision_wait.h"

namespace settled::api {
namespace {

constexpr std::string_view approval_input = "approval";
constexpr Micros request_state_life = Micros{15} * 60 * 1'000'000;

// All that a requestState is good for: this call, by this credential.
std::string state_context(const Principal& principal, const Capability& capability,
                          const json::Value& arguments) {
  return fmt::format("state {:08x} {} tools/call {} {}", principal.tenant(),
                     principal.caller.credential, capability.name,
                     ledger::bytes_of(ledger::sha256({json::canonical(arguments)})));
}

// 0 unless the request has a state that this server made for it and that has not expired.
Seq proposal_in_state(const Exchange& exchange, std::string_view context) {
  const std::string_view state = signed_text(exchange.service.engine().keys(),
                                             json::text(exchange.params, "requestState"), context);
  const std::size_t dot = state.find('.');
  if (dot == std::string_view::npos) return 0;
  const auto expires = static_cast<Micros>(parse_seq(state.substr(dot + 1)).value_or(0));
  return wall_time() < expires ? parse_seq(state.substr(0, dot)).value_or(0) : 0;
}

// The message has nothing in it that an agent wrote.
json::Value elicitation_for(const json::Value& held) {
  return {{"mode", "url"},
          {"url", held.at("url")},
          {"message", fmt::format("This change to the settings is held until a person approves it. "
                                  "Open proposal {} to see what it does, and to decide.",
                                  json::text(held, "proposal"))}};
}

void send_to_approval_page(Exchange& exchange, const Answer& answer, std::string_view context) {
  const json::Value held = json::parse_trusted(answer.body).at("data");
  const Seq proposal = seq_of_proposal(held.at("proposal"));
  if (exchange.responder.era() == Era::legacy)
    return answer_when_decided(exchange, proposal, elicitation_for(held));
  const std::string state = fmt::format("{}.{}", proposal, wall_time() + request_state_life);
  exchange.responder.input_required(
      {{approval_input, {{"method", "elicitation/create"}, {"params", elicitation_for(held)}}}},
      with_signature(exchange.service.engine().keys(), state, context));
}

}  // namespace

void call_with_elicitation(Exchange& exchange, const Capability& capability,
                           json::Value arguments) {
  const bool is_modern = exchange.responder.era() == Era::modern;
  std::string context = is_modern ? state_context(exchange.principal, capability, arguments) : "";
  const json::Value* responses = json::member(exchange.params, "inputResponses");
  const bool is_retry =
      is_modern && (responses != nullptr || json::member(exchange.params, "requestState"));
  if (const Seq proposal = is_retry ? proposal_in_state(exchange, context) : 0) {
    const json::Value* response = responses ? json::member(*responses, approval_input) : nullptr;
    return consent_in(response) == Consent::given ? answer_when_decided(exchange, proposal)
                                                  : answer_as_it_stands(exchange, proposal);
  }

  // A retry whose state is no good is an ordinary call, and is not asked again: that could loop.
  Service& service = exchange.service;
  Principal principal = exchange.principal;
  Trace trace = exchange.trace;
  service.call(capability, std::move(principal), std::move(trace), std::move(arguments),
               [kept = std::move(exchange), bound_to = std::move(context),
                is_retry](const Answer& answer) mutable {
                 if (is_retry || !awaits_approval(answer))
                   return respond_as_tool(kept.responder, answer, false);
                 send_to_approval_page(kept, answer, bound_to);
               });
}

}  // namespace settled::api
