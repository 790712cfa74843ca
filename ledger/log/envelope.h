#pragma once

#include <cstddef>
#include <string_view>

#include "ledger/error.h"
#include "ledger/log/event.h"

// Between an Event and the FlatBuffer of envelope.fbs.
namespace settled::ledger {

inline constexpr std::size_t salt_size = 16;

// Commits to the parts under their salts. The bytes last until this thread's next call.
std::string_view encode_envelope(const Event& event);

// Overwrites `event`, reusing its memory. Its parts get their type and commitment only.
// Requires `bytes` to be aligned to 8.
Result<> decode_envelope(std::string_view bytes, Event& event);

}  // namespace settled::ledger
