#pragma once

#include "ledger/log/crypto.h"
#include "projections/store/rows.h"
#include "projections/view.h"

// From the digest of a key to the resource that says what it may do. The key works for as long as
// that resource exists.
namespace settled::projections {

void fold_credentials(const ledger::Event& event, RowWriter& rows);

// The resource's key, or nullptr.
Row find_credential(const View& view, const ledger::Hash& digest);

}  // namespace settled::projections
