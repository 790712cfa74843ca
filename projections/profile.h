#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "ledger/rules/state.h"
#include "projections/store/rows.h"

namespace settled::projections {

// What a tenant's genesis says of it.
struct Profile {
  std::string name;
  rules::Catalog catalog = rules::Catalog::none;
  bool runs_deployment = false;  // Its owners are the deployment's.
  std::uint64_t epoch = 0;       // From the envelope; the rest is the body part.

  std::string body() const;
};

void fold_profile(const ledger::Event& event, RowWriter& rows);

// In the system tenant: `tenant/<id in hex>`, with the tenant's profile as its config.
inline constexpr std::string_view tenant_kind = "tenant";

std::vector<TenantId> list_tenants(const rules::State& system);

// An empty name finds the tenant that runs the deployment.
std::optional<TenantId> find_tenant(const rules::State& system, std::string_view name);

// An empty profile for no row.
std::shared_ptr<const Profile> read_profile(const Row& row);

}  // namespace settled::projections
