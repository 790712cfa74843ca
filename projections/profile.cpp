#include "projections/profile.h"

#include "ledger/json/parse.h"
#include "ledger/json/write.h"
#include "ledger/log/bytes.h"
#include "ledger/memo.h"
#include "projections/tables.h"

namespace settled::projections {
namespace {

TenantId tenant_of(std::string_view key) {
  return std::stoul(std::string(rules::id_of(key)), nullptr, 16);
}

}  // namespace

std::string Profile::body() const {
  return json::canonical(json::Object{
      {"name", name}, {"catalog", name_of(catalog)}, {"runsDeployment", runs_deployment}});
}

void fold_profile(const ledger::Event& event, RowWriter& rows) {
  if (!event.signer) return;
  std::string row;
  ledger::append_little(row, event.signer->epoch);
  row += event.content(PartType::body);
  rows.put(RowKey(event.tenant, Table::profile), std::move(row));
}

std::vector<TenantId> list_tenants(const rules::State& system) {
  std::vector<TenantId> tenants;
  system.each(tenant_kind, [&](std::string_view key, const rules::Resource&) {
    tenants.push_back(tenant_of(key));
  });
  return tenants;
}

std::optional<TenantId> find_tenant(const rules::State& system, std::string_view name) {
  std::optional<TenantId> found;
  system.each(tenant_kind, [&](std::string_view key, const rules::Resource& resource) {
    const json::Value profile = json::parse_trusted(resource.config);
    if (name.empty() ? json::flag(profile, "runsDeployment")
                     : json::text(profile, "name") == name) {
      found = tenant_of(key);
    }
  });
  return found;
}

std::shared_ptr<const Profile> read_profile(const Row& row) {
  if (!row) return std::make_shared<const Profile>();
  static thread_local Memo<Profile> parsed;
  return parsed.get(*row, [](std::string_view bytes) {
    const json::Value body = json::parse_trusted(bytes.substr(sizeof(std::uint64_t)));
    return std::make_shared<const Profile>(
        Profile{.name = std::string(json::text(body, "name")),
                .catalog = named_or(json::text(body, "catalog"), rules::Catalog::none),
                .runs_deployment = json::flag(body, "runsDeployment"),
                .epoch = ledger::load_little<std::uint64_t>(bytes)});
  });
}

}  // namespace settled::projections
