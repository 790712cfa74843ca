#include "api/mcp/revisions.h"

#include <fmt/core.h>

#include "ledger/log/crypto.h"
#include "ledger/rules/secrets.h"

namespace settled::api {
namespace {

constexpr std::string_view version_key = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view capabilities_key = "io.modelcontextprotocol/clientCapabilities";

const json::Value& member_or_null(const json::Value& value, std::string_view name) {
  static const json::Value none;
  const json::Value* found = json::member(value, name);
  return found != nullptr ? *found : none;
}

std::expected<void, RpcError> check_mirror(std::string_view name,
                                           std::optional<std::string_view> header,
                                           std::string_view in_body) {
  constexpr std::string_view opening = "=?base64?";
  constexpr std::string_view closing = "?=";
  if (header && header->starts_with(opening) && header->substr(opening.size()).ends_with(closing)) {
    const auto encoded =
        header->substr(opening.size(), header->size() - opening.size() - closing.size());
    if (ledger::from_base64(encoded) == in_body) return {};
  } else if (header == in_body) {
    return {};
  }
  return std::unexpected(RpcError{
      RpcError::header_mismatch, 400,
      fmt::format("The header {} {}.", name, header ? "differs from the body" : "is missing")});
}

}  // namespace

const json::Value& params_of(const json::Value& message) {
  return member_or_null(message, "params");
}
const json::Value& meta_of(const json::Value& message) {
  return member_or_null(params_of(message), "_meta");
}

const json::Value* client_capabilities_of(const json::Value& message) {
  return json::member(meta_of(message), capabilities_key);
}

Era era_of(const McpRequest& request, const json::Value& message) {
  const bool modern = request.version_header == modern_revision ||
                      json::member(meta_of(message), version_key) != nullptr;
  return modern ? Era::modern : Era::legacy;
}

std::expected<void, RpcError> check_modern_request(const McpRequest& request,
                                                   const json::Value& message) {
  const json::Value& meta = meta_of(message);
  const std::string_view revision = json::text(meta, version_key);
  if (revision.empty() || !member_or_null(meta, capabilities_key).is_object()) {
    return std::unexpected(
        RpcError{RpcError::invalid_params, 400,
                 fmt::format("params._meta needs {} and {}.", version_key, capabilities_key)});
  }
  SETTLED_TRY(check_mirror("MCP-Protocol-Version", request.version_header, revision));
  if (revision != modern_revision) {
    const std::string_view requested = rules::secret_in_text(revision) ? "" : revision;
    return std::unexpected(
        RpcError{RpcError::unsupported_version,
                 400,
                 "This protocol version is not served.",
                 {{"supported", json::Array{modern_revision}}, {"requested", requested}}});
  }
  const std::string_view method = json::text(message, "method");
  SETTLED_TRY(check_mirror("Mcp-Method", request.method_header, method));
  if (method != "tools/call" && method != "resources/read") return {};
  return check_mirror("Mcp-Name", request.name_header,
                      json::text(params_of(message), method == "tools/call" ? "name" : "uri"));
}

}  // namespace settled::api
