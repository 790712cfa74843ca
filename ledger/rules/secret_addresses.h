#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ledger/json/value.h"
#include "ledger/log/crypto.h"

namespace settled::rules {

// The URLs and hosts in a config, for telling where each of its secrets may be sent.
//
// Beside a secret stand all addresses within the nearest object around it that has any, and those
// that are direct members of the objects further out. An address is its text and its place,
// indexes aside, so a copy of the old one cannot cover for a new one. Linear time for all secrets
// together.
class SecretAddresses {
 public:
  explicit SecretAddresses(const json::Value& config);  // Which must outlive it, unchanged.

  std::string digest_beside(std::string_view pointer);

  // Whether all that stands beside `pointer` stood beside `old_pointer` in the old config.
  bool stood_before(std::string_view pointer, SecretAddresses& old, std::string_view old_pointer);

 private:
  struct Ring {
    std::vector<ledger::Hash> addresses;  // Sorted.
    ledger::Hash digest{};
  };
  struct Holder {
    std::size_t first = 0;  // The range of `addresses_` at any depth.
    std::size_t last = 0;
    std::vector<ledger::Hash> direct;
  };

  void collect(const json::Value& value, std::string_view name, std::string& place, Holder& holder);
  std::vector<const Ring*> rings_around(std::string_view pointer);

  const json::Value& config_;
  std::vector<ledger::Hash> addresses_;  // In document order.
  std::unordered_map<const json::Value*, Holder> holders_;
  std::map<std::pair<const Holder*, bool>, Ring> rings_;
  std::map<std::pair<const Ring*, const Ring*>, bool> inclusions_;
};

}  // namespace settled::rules
