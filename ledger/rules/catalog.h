#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/rules/kind.h"
#include "ledger/rules/state.h"
#include "ledger/text_map.h"

// The kinds of one tenant: those built in, and those stored as resources of the kind `kind`.
namespace settled::rules {

inline constexpr std::string_view definition_kind = "kind";
inline constexpr std::string_view member_kind = "member";
inline constexpr std::string_view access_key_kind = "access-key";
inline constexpr std::string_view limits_kind = "limits";
inline constexpr std::string_view image_kind = "branding-image";
inline constexpr std::string_view deployment_kind = "deployment";

// Nothing if the tenant has no such kind.
std::shared_ptr<const Kind> find_kind(const State& state, std::string_view name);

// What holds for a singleton that every tenant has: its stored config, which may be empty, with the
// defaults of whatever that lacks, such as the fields of a later release.
json::Value config_in_force(std::string_view core_kind, std::string_view stored);

// Whether the name belongs to a built-in kind, of this release or of one to come.
bool is_reserved_kind(Catalog catalog, std::string_view name);

Refusal kind_unavailable();

// In write order, ties by name.
std::vector<NamedKind> list_kinds(const State& state);

// Ranks kinds so that each is written after those that it refers to.
class WriteOrder {
 public:
  explicit WriteOrder(const State& state) : state_(state) {}
  int rank(std::string_view name) { return rank(name, 0); }

 private:
  int rank(std::string_view name, int depth);

  const State& state_;
  TextMap<int> ranks_;
};

}  // namespace settled::rules
