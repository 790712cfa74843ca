#pragma once

#include <optional>
#include <string>
#include <string_view>

// What a string's own text says about it. secrets.h declares the main test, secret_in_text().
namespace settled::rules {

// As secret_in_text(), for the value of the member `name`, a spelling of `accessKey`. There one
// more shape counts: a single long word in the alphabet of keys.
std::optional<std::string> secret_in_access_key(std::string_view name, std::string_view text);

// Whether `text` only points at secrets kept elsewhere: `{{token}}`, `Bearer {{token}}`,
// `${TOKEN}`.
bool is_only_secret_references(std::string_view text);

}  // namespace settled::rules
