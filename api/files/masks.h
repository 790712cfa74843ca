#pragma once

#include "ledger/json/value.h"

// A mask stands where the server holds a secret: {"masked": true, "preview"?, "ref"?}.
namespace settled::files {

// Cuts each mask down to what keeps the stored secret: no preview, and a `ref` only inside arrays.
// A file then shows nothing of a secret, and outside arrays stays good when the secret is changed.
void strip_masks(json::Value& config);

}  // namespace settled::files
