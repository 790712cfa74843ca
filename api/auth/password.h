#pragma once

#include <cstddef>
#include <string_view>

#include "ledger/error.h"
#include "ledger/json/value.h"

// Passwords are UTF-8, and are taken in NFKC so that it does not matter which keyboard typed them.
namespace settled::api {

std::size_t password_length(std::string_view password);  // In code points.

// Each of these takes 128 MiB and some tenths of a second, and fails if the memory is not there.
// A hash is {n, r, p, salt, hash}, so that its cost can be raised for later passwords.
Result<json::Value> hash_password(std::string_view password);
// Without a `hash` it does the same work, and says no.
Result<bool> password_matches(std::string_view password, const json::Value* hash);

}  // namespace settled::api
