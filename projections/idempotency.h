#pragma once

#include <optional>
#include <string>

#include "ledger/log/crypto.h"
#include "projections/store/rows.h"
#include "projections/view.h"

// The first answer to each call that carried an idempotency key.
namespace settled::projections {

struct FirstAnswer {
  ledger::Hash arguments;  // Keyed digest.
  std::string answer;
};

// The content of an idempotency part: the key's digest, the arguments' digest, then the answer.
std::string idempotency_part(const ledger::Hash& key, const FirstAnswer& first);

void fold_idempotency(const ledger::Event& event, RowWriter& rows);

std::optional<FirstAnswer> find_first_answer(const View& view, const ledger::Hash& key);

}  // namespace settled::projections
