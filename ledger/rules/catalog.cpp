#include "ledger/rules/catalog.h"

#include <algorithm>
#include <array>
#include <set>

#include "ledger/check.h"
#include "ledger/json/parse.h"
#include "ledger/memo.h"

namespace settled::rules {
namespace {

struct BuiltInKinds {
  TextMap<std::shared_ptr<const Kind>> kinds;
  std::set<std::string, std::less<>> reserved;
};

BuiltInKinds load_catalogs(std::initializer_list<std::string_view> texts) {
  BuiltInKinds loaded;
  for (const std::string_view text : texts) {
    const json::Value catalog = json::parse_trusted(text);
    for (const auto& [name, definition] : catalog.at("kinds").as_object()) {
      auto kind = Kind::compile(definition, json::Lengths::utf16);
      SETTLED_CHECK(kind.has_value());
      loaded.kinds.emplace(name, std::make_shared<const Kind>(std::move(*kind)));
      loaded.reserved.emplace(name);
    }
    for (const json::Value& name : json::items(catalog, "reserved")) {
      loaded.reserved.emplace(name.as_string());
    }
  }
  return loaded;
}

const BuiltInKinds& built_in_kinds(Catalog catalog) {
  constexpr std::string_view core =
#include "ledger/catalog/core.json.inc"
      ;
  constexpr std::string_view control =
#include "ledger/catalog/control.json.inc"
      ;
  constexpr std::string_view webhook =
#include "ledger/catalog/webhook.json.inc"
      ;
  constexpr std::string_view platform =
#include "ledger/catalog/platform.json.inc"
      ;
  constexpr std::string_view facts =
#include "ledger/catalog/facts.json.inc"
      ;
  constexpr std::string_view providers =
#include "ledger/catalog/providers.json.inc"
      ;
  constexpr std::string_view governance =
#include "ledger/catalog/governance.json.inc"
      ;
  constexpr std::string_view projects =
#include "ledger/catalog/projects.json.inc"
      ;
  static const std::array catalogs{
      load_catalogs({core, control, webhook}),
      load_catalogs({core, control, webhook, platform, facts, providers, governance, projects})};
  return catalogs.at(std::to_underlying(catalog));
}

std::shared_ptr<const Kind> stored_kind(const Resource& definition) {
  if (!definition.exists()) return nullptr;
  thread_local Memo<Kind> compiled;
  return compiled.get(definition.config, [](std::string_view text) {
    auto kind = Kind::compile(json::parse_trusted(text), json::Lengths::code_points);
    return kind ? std::make_shared<const Kind>(std::move(*kind)) : nullptr;
  });
}

}  // namespace

std::shared_ptr<const Kind> find_kind(const State& state, std::string_view name) {
  const auto& built_in = built_in_kinds(state.catalog()).kinds;
  if (const auto found = built_in.find(name); found != built_in.end()) return found->second;
  return stored_kind(state.find(key_of(definition_kind, name)));
}

json::Value config_in_force(std::string_view core_kind, std::string_view stored) {
  json::Value config = json::parse_trusted(stored.empty() ? "{}" : stored);
  const Kind& kind = *built_in_kinds(Catalog::none).kinds.find(core_kind)->second;
  SETTLED_CHECK(!kind.common_shape.value().schema.fill_defaults(config));
  return config;
}

bool is_reserved_kind(Catalog catalog, std::string_view name) {
  return built_in_kinds(catalog).reserved.contains(name);
}

Refusal kind_unavailable() {
  return {Category::validation, "SETTINGS_KIND_UNAVAILABLE", "This kind is not served.",
          "get_settings without arguments lists the kinds that are."};
}

std::vector<NamedKind> list_kinds(const State& state) {
  std::vector<NamedKind> kinds;
  for (const auto& [name, kind] : built_in_kinds(state.catalog()).kinds) {
    kinds.push_back({name, kind});
  }
  state.each(definition_kind, [&](std::string_view key, const Resource& definition) {
    if (auto kind = stored_kind(definition)) kinds.push_back({std::string(id_of(key)), kind});
  });
  WriteOrder order(state);
  std::ranges::sort(kinds, {}, [&](const NamedKind& each) {
    return std::pair(order.rank(each.name), std::string_view(each.name));
  });
  return kinds;
}

// References are checked against the end of a batch, so where a cycle or a very long chain is cut
// off, only the order of the answer's entries is affected.
int WriteOrder::rank(std::string_view name, int depth) {
  constexpr int longest_chain = 64;
  if (const auto known = ranks_.find(name); known != ranks_.end()) return known->second;
  const auto kind = find_kind(state_, name);
  int& result = ranks_[std::string(name)] = kind ? kind->order : user_kind_order;
  if (!kind || !kind->common_shape || depth == longest_chain) return result;
  for (const std::string& target : kind->common_shape->schema.referenced_kinds()) {
    if (target != name) result = std::max(result, rank(target, depth + 1) + 1);
  }
  return result;
}

}  // namespace settled::rules
