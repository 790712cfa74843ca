#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace settled::api {

inline constexpr std::string_view settings_uri = "settled://settings/";

// Nothing for a URI that is no setting's, or has a malformed percent escape.
std::optional<std::string> key_of_uri(std::string_view uri);

// Whether the URI, as it is or decoded, looks like a secret, so that no answer may repeat it.
bool holds_secret(std::string_view uri);

}  // namespace settled::api
