#pragma once

#include <array>
#include <expected>
#include <string_view>

#include "api/mcp/rpc.h"

namespace settled::api {

inline constexpr std::string_view modern_revision = "2026-07-28";
inline constexpr std::array<std::string_view, 3> legacy_revisions{"2025-11-25", "2025-06-18",
                                                                  "2025-03-26"};

const json::Value& params_of(const json::Value& message);  // Null if there are none.
const json::Value& meta_of(const json::Value& message);
const json::Value* client_capabilities_of(const json::Value& message);  // Of a modern one.

Era era_of(const McpRequest& request, const json::Value& message);

// What a modern request must say in `_meta` and repeat in its headers.
std::expected<void, RpcError> check_modern_request(const McpRequest& request,
                                                   const json::Value& message);

}  // namespace settled::api
