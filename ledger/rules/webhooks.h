#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace settled::rules {

inline constexpr std::string_view webhook_kind = "webhook";

// The bytes that a webhook's `secret` stands for; nothing if it is not `whsec_` and 24 to 64 bytes
// in base64.
std::optional<std::string> webhook_signing_key(std::string_view secret);

}  // namespace settled::rules
