#include "api/capabilities/answer.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <tuple>

#include "ledger/json/pointer.h"
#include "ledger/log/bytes.h"
#include "ledger/log/crypto.h"

namespace settled::api {

using rules::Category;

Trace Trace::begin(Channel via, std::string_view traceparent) {
  Trace trace{.via = via, .request = ledger::random_number()};
  trace.follow(traceparent);
  return trace;
}

void Trace::follow(std::string_view traceparent) {
  static const RE2 form("[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}");
  if (!traceparent.empty()) RE2::FullMatch(traceparent, form, &trace_id);
}

std::string format_request_id(std::uint64_t request) {
  std::string bytes;
  ledger::append_big(bytes, request);
  return ledger::to_hex(bytes);
}

Answer Answer::from_body(std::string body) {
  const json::Value stored = json::parse_trusted(body);
  Answer answer{.body = std::move(body)};
  if (const auto category = named<Category>(json::text(stored, "category"))) {
    answer.refused = {*category, std::string(json::text(stored, "code"))};
  }
  return answer;
}

void write_refusal(json::Writer& out, const rules::Refusal& refusal) {
  out.key("error").string(refusal.error).key("code").string(refusal.code);
  out.key("hint").string(refusal.hint);
  if (!refusal.data.empty()) out.key("data").value(refusal.data);
}

Answer refuse(const rules::Refusal& refusal, const Trace& trace,
              const std::function<void(json::Writer&)>& write_more) {
  const json::Value* wait = refusal.data.if_contains("retryAfterMs");
  json::Writer out;
  write_refusal(out.begin_object(), refusal);
  out.key("category").string(name_of(refusal.category));
  out.key("retryable").boolean(wait != nullptr);
  out.key("requestId").string(format_request_id(trace.request));
  if (!trace.trace_id.empty()) out.key("traceId").string(trace.trace_id);
  if (write_more) write_more(out);
  return {out.end_object().take(),
          Answer::Refused{refusal.category, refusal.code,
                          wait != nullptr ? wait->to_number<std::int64_t>() : 0}};
}

rules::Refusal invalid_arguments(std::vector<json::Issue> issues) {
  constexpr std::size_t max_listed = 50;
  for (json::Issue& issue : issues) issue.path = json::dotted(rules::without_secret(issue.path));
  std::ranges::sort(issues, {},
                    [](const json::Issue& issue) { return std::tie(issue.path, issue.code); });
  issues.resize(std::min(issues.size(), max_listed));
  return {Category::invalid_request,
          "INVALID_ARGUMENTS",
          "The arguments do not fit this call.",
          "Mend every issue listed and call again.",
          {{"issues", rules::issues_json(issues, "")}}};
}

std::unexpected<rules::Refusal> invalid_argument(std::string pointer, std::string code,
                                                 std::string message) {
  return std::unexpected(
      invalid_arguments({{std::move(pointer), std::move(code), std::move(message)}}));
}

rules::Refusal unreadable_arguments(const json::ParseError& error) {
  return invalid_argument(error.pointer, std::string(error.code), error.message).error();
}

}  // namespace settled::api
