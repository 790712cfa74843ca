#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include "api/engine/engine.h"

namespace settled::api {

// Starts a thread that calls `sweep` for every tenant after each pause, while the engine takes
// writes. Destroying the thread ends its pause at once, and waits for a round that has begun.
std::jthread start_tenant_sweeper(Engine& engine, std::chrono::milliseconds pause,
                                  std::function<void(TenantId)> sweep);

}  // namespace settled::api
