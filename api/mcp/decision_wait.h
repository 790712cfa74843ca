#pragma once

#include "api/mcp/methods.h"

namespace settled::api {

// Answers a held tool call on a stream: as soon as its proposal is decided, and otherwise with the
// plain refusal before the client's own time runs out. It holds no thread and only reads.
//
// `elicitation`, unless null, holds the params of an `elicitation/create` to send first. A client
// that refuses it gets the plain refusal at once.
void answer_when_decided(Exchange& exchange, Seq proposal, json::Value elicitation = nullptr);

// The same answer, without waiting.
void answer_as_it_stands(Exchange& exchange, Seq proposal);

}  // namespace settled::api
