#include "api/engine/tenant_sweeper.h"

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "projections/profile.h"

namespace settled::api {

std::jthread start_tenant_sweeper(Engine& engine, std::chrono::milliseconds pause,
                                  std::function<void(TenantId)> sweep) {
  return std::jthread([&engine, pause, sweep = std::move(sweep)](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    for (std::unique_lock lock(mutex); !stop.stop_requested();) {
      never.wait_for(lock, stop, pause, [] { return false; });
      if (stop.stop_requested() || !engine.takes_writes()) continue;
      for (const TenantId tenant : projections::list_tenants(engine.view(system_tenant)))
        sweep(tenant);
    }
  });
}

}  // namespace settled::api
