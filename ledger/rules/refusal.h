#pragma once

#include <cstdint>
#include <expected>
#include <span>
#include <string>
#include <string_view>

#include "ledger/error.h"
#include "ledger/json/schema.h"
#include "ledger/json/value.h"
#include "ledger/names.h"
#include "ledger/rules/secrets.h"

namespace settled::rules {

// What sort of thing went wrong, for callers that do not know every code.
enum class Category : std::uint8_t {
  invalid_request,
  authentication,
  permission,
  not_found,
  conflict,
  too_large,
  validation,
  rate_limit,
  unavailable,
  internal,
};

// A "no" that the caller can act on. None of it ever repeats a value that the caller sent.
struct Refusal {
  Category category;
  std::string code;
  std::string error;  // What is wrong.
  std::string hint;   // What to do about it.
  json::Object data;
};

template <class T = void>
using Decision = std::expected<T, Refusal>;

// The pointer up to the first name that looks like a secret, with `…` for that.
std::string without_secret(std::string_view pointer);

json::Array issues_json(std::span<const json::Issue> issues, std::string_view path_prefix);

// SETTINGS_INVALID, for issues whose paths point into a change's config, or its args.
Refusal invalid_config(std::span<const json::Issue> issues, std::string_view part = "/config");

// SECRET_ARGUMENT_REFUSED, for places whose pointers follow `pointer_prefix`.
Refusal secret_refused(std::span<const SecretPlace> places, std::string_view pointer_prefix);

}  // namespace settled::rules

template <>
inline constexpr auto settled::names<settled::rules::Category> =
    words("invalid_request", "authentication", "permission", "not_found", "conflict", "too_large",
          "validation", "rate_limit", "unavailable", "internal");
