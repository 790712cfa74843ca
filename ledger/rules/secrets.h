#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/json/schema.h"
#include "ledger/json/value.h"

namespace settled::rules {

// What makes a value a secret: its own text, its name or its schema, or its being a mask.
enum class SecretBasis : std::uint8_t { text, place, mask };

// Where a secret stands and what it looks like. No member ever holds the secret.
struct SecretPlace {
  std::string pointer;
  std::string label;
  SecretBasis basis = SecretBasis::text;
};

inline constexpr std::string_view lost_mask_label = "nothing stored to keep";
inline constexpr std::string_view altered_mask_label = "a mask with other members";

// Whether it is {"masked": true}, with nothing else but the strings `preview` and `ref`.
bool is_mask(const json::Value& value);

// Whether a member's name can make its value a secret. It cannot in a schema, which describes
// a field called `password` without holding one.
enum class SecretNames : std::uint8_t { count, ignore };

// The label of the first secret shape found anywhere in `text`. Linear time.
std::optional<std::string_view> secret_in_text(std::string_view text);

// The first `max_places` secrets of a config, in document order: places that `marks` declares
// secret, members named like a secret unless `marks` says they are none, strings of a secret's
// shape, and masks. A member whose name is itself a secret
// is reported as the object around it. Linear time.
std::vector<SecretPlace> find_secrets(const json::Value& config, std::span<const json::Mark> marks,
                                      SecretNames names, std::size_t max_places);

}  // namespace settled::rules
