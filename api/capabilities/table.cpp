#include <algorithm>
#include <array>
#include <vector>

#include "api/capabilities/handlers.h"
#include "ledger/check.h"

namespace settled::api {
namespace {

// clang-format off
constexpr std::array table{
    Capability{"get_settings",          Scope::settings_read,  Callers::anyone,    get_settings},
    Capability{"plan_settings",         Scope::settings_read,  Callers::anyone,    plan_settings},
    Capability{"apply_settings",        Scope::settings_write, Callers::anyone,    apply_settings},
    Capability{"get_docs",              Scope::settings_read,  Callers::anyone,    get_docs},
    Capability{"get_history",           Scope::audit_read,     Callers::anyone,    get_history},
    Capability{"diff_settings",         Scope::settings_read,  Callers::anyone,    diff_settings},
    Capability{"blame_setting",         Scope::audit_read,     Callers::anyone,    blame_setting},
    Capability{"plan_revert",           Scope::settings_read,  Callers::anyone,    plan_revert},
    Capability{"get_activity",          Scope::audit_read,     Callers::anyone,    get_activity},
    Capability{"get_checkpoint",        Scope::audit_read,     Callers::anyone,    get_checkpoint},
    Capability{"get_proof",             Scope::audit_read,     Callers::anyone,    get_proof},
    Capability{"list_proposals",        Scope::settings_read,  Callers::anyone,    list_proposals},
    Capability{"withdraw_proposal",     Scope::settings_write, Callers::anyone,    withdraw_proposal},
    Capability{"decide_proposal",       Scope::settings_write, Callers::people,    decide_proposal},
    Capability{"get_kind",              Scope::settings_read,  Callers::anyone,    get_kind},
    Capability{"set_secret",            Scope::settings_write, Callers::no_agents, set_secret},
    Capability{"reveal_settings",       Scope::settings_read,  Callers::no_agents, reveal_settings},
    Capability{"upload_branding_image", Scope::settings_write, Callers::no_agents, upload_branding_image},
    Capability{"get_branding_image",    Scope::settings_read,  Callers::no_agents, get_branding_image},
    Capability{"create_key",            Scope::admin,          Callers::people,    create_key},
    Capability{"revoke_key",            Scope::admin,          Callers::people,    revoke_key},
    Capability{"list_keys",             Scope::settings_read,  Callers::no_agents, list_keys},
    Capability{"invite_member",         Scope::admin,          Callers::people,    invite_member},
    Capability{"create_tenant",         Scope::admin,          Callers::people,    create_tenant},
};
// clang-format on

static_assert(std::ranges::all_of(table, [](const Capability& row) {
  return std::ranges::count(table, row.name, &Capability::name) == 1;
}));

constexpr std::string_view shared_schemas =
#include "api/capabilities/schemas/shared.json.inc"
    ;
constexpr std::array<std::string_view, 6> contract_files{
#include "api/capabilities/schemas/kinds.json.inc"
    ,
#include "api/capabilities/schemas/approvals.json.inc"
    ,
#include "api/capabilities/schemas/contents.json.inc"
    ,
#include "api/capabilities/schemas/settings.json.inc"
    ,
#include "api/capabilities/schemas/audit.json.inc"
    ,
#include "api/capabilities/schemas/access.json.inc"
};

// Some MCP clients mishandle `$ref`, so {"$use": name} is replaced by the shared schema itself.
void inline_shared(json::Value& value, const json::Value& shared) {
  if (const std::string_view name = json::text(value, "$use"); !name.empty())
    value = shared.at(name);
  if (value.is_object()) {
    for (auto& member : value.get_object()) inline_shared(member.value(), shared);
  } else if (value.is_array()) {
    for (json::Value& element : value.get_array()) inline_shared(element, shared);
  }
}

struct Contract {
  json::Value document;
  json::Schema input;
};

const Contract& contract_of(const Capability& capability) {
  static const std::vector<Contract> contracts = [] {
    json::Object documents;
    for (const std::string_view file : contract_files) {
      const json::Value family = json::parse_trusted(file);
      documents.insert(family.as_object().begin(), family.as_object().end());
    }
    const json::Value shared = json::parse_trusted(shared_schemas);
    std::vector<Contract> loaded;
    for (const Capability& row : table) {
      json::Value& document = documents.at(row.name);
      inline_shared(document, shared);
      auto input = json::Schema::compile(document.at("input"), json::Lengths::utf16);
      SETTLED_CHECK(input.has_value());
      loaded.push_back({std::move(document), std::move(*input)});
    }
    return loaded;
  }();
  return contracts.at(static_cast<std::size_t>(&capability - table.data()));
}

}  // namespace

const json::Value& Capability::contract() const { return contract_of(*this).document; }
const json::Schema& Capability::input() const { return contract_of(*this).input; }

std::span<const Capability> capabilities() { return table; }

const Capability* find_capability(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Capability::name);
  return found == table.end() ? nullptr : found;
}

}  // namespace settled::api
