#pragma once

#include <xxhash.h>

#include <cstddef>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <unordered_map>

namespace settled {

// Seeded anew in each process, so that callers cannot choose keys that collide.
struct TextHash {
  using is_transparent = void;
  using is_avalanching = void;
  std::size_t operator()(std::string_view text) const {
    static const XXH64_hash_t seed = std::random_device()();
    return XXH3_64bits_withSeed(text.data(), text.size(), seed);
  }
};

// A map with std::string keys that can be searched with a view.
template <class Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

}  // namespace settled
