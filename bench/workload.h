#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <string_view>

// The data that every system is given.
namespace settled::bench {

inline constexpr std::size_t key_count = 10'000;
inline constexpr std::size_t config_bytes = 120;

using Random = std::mt19937_64;

// Every run gets the same data.
inline Random seeded(Random::result_type seed) { return Random(seed); }

std::string service_id(std::size_t key);   // prod/svc-00042
std::string service_key(std::size_t key);  // service/prod/svc-00042

// A config of exactly config_bytes, in which every field is drawn anew.
std::string random_config(Random& random);
std::string random_reason(Random& random);

// settled's definition of the kind `service`: a closed schema with bounds and a pattern, and an
// effect.
extern const std::string_view service_definition;

// The arguments of apply_settings. `hash` is empty for a key that is not stored, `reason` for none.
std::string apply_arguments(std::size_t key, std::string_view config, std::string_view hash,
                            std::string_view reason);

}  // namespace settled::bench
