#pragma once

#include <string_view>

namespace settled::json {

// As ECMAScript's trim(), for UTF-8.
std::string_view trimmed(std::string_view text);

}  // namespace settled::json
