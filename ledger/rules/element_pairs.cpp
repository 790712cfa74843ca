#include "ledger/rules/element_pairs.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "ledger/json/write.h"

namespace settled::rules {
namespace {

bool tells_apart(const json::Array& elements, std::string_view member) {
  std::set<std::string_view> seen;
  return std::ranges::all_of(elements, [&](const json::Value& element) {
    const std::string_view name = json::text(element, member);
    return !name.empty() && seen.insert(name).second;
  });
}

// The usual names for it first, then the others in order, which a stored config does not keep.
std::optional<std::string> naming_member(const json::Array& before, const json::Array& after) {
  if (before.empty() || !before[0].is_object()) return std::nullopt;
  std::vector<std::string_view> members;
  for (const auto& member : before[0].get_object()) members.push_back(member.key());
  std::ranges::sort(members);
  members.insert(members.begin(), {"id", "name", "key"});
  const auto found = std::ranges::find_if(members, [&](std::string_view member) {
    return tells_apart(before, member) && tells_apart(after, member);
  });
  return found == members.end() ? std::nullopt : std::optional<std::string>(*found);
}

}  // namespace

std::vector<ChangeSides> pair_elements(const json::Array& before, const json::Array& after) {
  const std::optional<std::string> naming = naming_member(before, after);
  const auto identity = [&](const json::Value& element) {
    return naming ? std::string(json::text(element, *naming)) : json::canonical(element);
  };
  std::multimap<std::string, const json::Value*> unmatched;
  for (const json::Value& element : before) unmatched.emplace(identity(element), &element);

  std::vector<ChangeSides> pairs;
  std::vector<const json::Value*> added;
  for (const json::Value& element : after) {
    const auto match = unmatched.extract(identity(element));
    match ? pairs.push_back({match.mapped(), &element}) : added.push_back(&element);
  }
  std::vector<const json::Value*> removed;
  for (const auto& [name, element] : unmatched) removed.push_back(element);
  std::ranges::sort(removed);

  const std::size_t count = std::max(removed.size(), added.size());
  removed.resize(count);
  added.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    pairs.push_back({removed[i], added[i]});
    if (naming && removed[i] != nullptr && added[i] != nullptr) {
      pairs.insert(pairs.end(), {{removed[i], nullptr}, {nullptr, added[i]}});
    }
  }
  return pairs;
}

}  // namespace settled::rules
