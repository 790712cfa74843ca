#pragma once

#include <cstdint>
#include <string_view>

// What a member's name says about its value.
namespace settled::rules {

enum class NameMeaning : std::uint8_t {
  nothing,
  secret,            // `password`: whatever stands under it.
  secret_if_string,  // `botToken`, which may as well hold a count or a group of settings.
  access_key,        // Secret if the value looks like a key.
};

// Whether the name may itself be a credential, and so must appear in no pointer or label: it has
// a secret's shape, or is longer than 256 UTF-16 code units.
bool is_named_like_credential(std::string_view name);

// Ignores case, whitespace, `-`, `_` and `.`. Requires !is_named_like_credential(name).
NameMeaning meaning_of_name(std::string_view name);

}  // namespace settled::rules
