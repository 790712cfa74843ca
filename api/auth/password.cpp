#include "api/auth/password.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "ledger/check.h"
#include "ledger/log/crypto.h"

namespace settled::api {
namespace {

// The least that OWASP recommends.
constexpr ledger::ScryptCost password_cost{.n = 1 << 17, .r = 8, .p = 1};
constexpr std::size_t password_salt_bytes = 16;

std::string normalised(std::string_view password) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(password.data()), std::ssize(password), &mapped,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, std::free);
  SETTLED_CHECK(size >= 0);
  return {mapped, mapped + size};
}

}  // namespace

std::size_t password_length(std::string_view password) {
  return static_cast<std::size_t>(std::ranges::count_if(
      normalised(password), [](unsigned char byte) { return (byte & 0xC0U) != 0x80; }));
}

Result<json::Value> hash_password(std::string_view password) {
  const std::string salt = ledger::random_bytes(password_salt_bytes);
  auto hash = ledger::scrypt(normalised(password), salt, password_cost);
  SETTLED_TRY(hash);
  return json::Object{{"n", password_cost.n},
                      {"r", password_cost.r},
                      {"p", password_cost.p},
                      {"salt", ledger::to_hex(salt)},
                      {"hash", ledger::to_hex(ledger::bytes_of(*hash))}};
}

Result<bool> password_matches(std::string_view password, const json::Value* hash) {
  if (hash == nullptr) {
    SETTLED_TRY(hash_password(password));
    return false;
  }
  const auto cost = [&](std::string_view name) { return hash->at(name).to_number<int>(); };
  auto given =
      ledger::scrypt(normalised(password), ledger::from_hex(json::text(*hash, "salt")).value_or(""),
                     {.n = cost("n"), .r = cost("r"), .p = cost("p")});
  SETTLED_TRY(given);
  return ledger::equal_in_constant_time(ledger::to_hex(ledger::bytes_of(*given)),
                                        json::text(*hash, "hash"));
}

}  // namespace settled::api
