#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "ledger/json/parse.h"
#include "ledger/json/write.h"
#include "ledger/log/event.h"
#include "ledger/rules/refusal.h"

namespace settled::api {

// What a transport knows of a request besides its key and its arguments.
struct Trace {
  Channel via = Channel::rest;
  std::uint64_t request = 0;
  std::string trace_id;  // From the caller's `traceparent`.
  std::string client;    // What the client calls itself. Untrusted.

  static Trace begin(Channel via, std::string_view traceparent);
  void follow(std::string_view traceparent);  // Ignores a malformed one.
};

std::string format_request_id(std::uint64_t request);

// The one answer that every transport sends.
struct Answer {
  std::string body;  // A JSON object.

  struct Refused {
    rules::Category category;
    std::string code;
    std::int64_t retry_after_ms = 0;
  };
  std::optional<Refused> refused;

  static Answer from_body(std::string body);  // One that was stored.
};

using Reply = std::move_only_function<void(Answer)>;

// Writes the members error, code, hint and data into an open object.
void write_refusal(json::Writer& out, const rules::Refusal& refusal);

// `write_more` may add members to the answer.
Answer refuse(const rules::Refusal& refusal, const Trace& trace,
              const std::function<void(json::Writer&)>& write_more = nullptr);

// INVALID_ARGUMENTS, for issues whose paths are pointers into the arguments.
rules::Refusal invalid_arguments(std::vector<json::Issue> issues);
std::unexpected<rules::Refusal> invalid_argument(std::string pointer, std::string code,
                                                 std::string message);
rules::Refusal unreadable_arguments(const json::ParseError& error);

}  // namespace settled::api
