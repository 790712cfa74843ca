#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/capabilities/fields.h"
#include "ledger/rules/refusal.h"

namespace settled::api {

// Something that a revert was asked to take back, and does not.
struct Conflict {
  std::string key;   // Empty where it is about a whole event.
  std::string path;  // Empty where it is about a whole resource.
  Seq seq = 0;
  std::string code;
  std::string message;
  std::optional<rules::Refusal> refusal;
};

inline constexpr std::string_view changed_later_code = "CHANGED_LATER";

// What the settings should become, before asking whether they can.
struct Reversal {
  struct Target {
    rules::Resource current;
    Config wanted;
  };

  std::map<std::string, Target, std::less<>> targets;  // Only those that differ from today's.
  std::vector<Conflict> conflicts;
  bool is_cut_short = false;  // There are more targets than any batch holds.

  static constexpr std::size_t most_targets = 1000;
};

}  // namespace settled::api
