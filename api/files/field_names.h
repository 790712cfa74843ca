#pragma once

#include <string_view>

// What a field's name suggests about its value.
namespace settled::files {

// `version`, `apiVersion`, `python_versions`: there 1.10 is not 1.1.
bool names_a_version(std::string_view name);

// `price`, `cpuRatio`: there 1.10 is 1.1.
bool names_a_quantity(std::string_view name);

// Whether the server seals whatever stands under the name: `password`, `credentials`.
bool names_a_secret(std::string_view name);

// Whether it seals at least a string there: also `botToken`.
bool names_a_secret_text(std::string_view name);

// `passwordMinLength`, `secret_ttl`: a number there measures a secret, and is none.
bool names_a_measure(std::string_view name);

// Whether the name may itself be a credential, and so must not be shown or copied.
bool is_unfit_to_show(std::string_view name);

}  // namespace settled::files
