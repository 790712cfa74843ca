#include "ledger/rules/config_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "ledger/json/parse.h"
#include "ledger/json/pointer.h"
#include "ledger/json/write.h"
#include "ledger/rules/plan.h"

namespace settled::rules {
namespace {

bool nests_beyond(const json::Value& value, std::size_t levels) {
  if (!value.is_structured()) return false;
  if (levels == 0) return true;
  const auto too_deep = [&](const json::Value& inner) { return nests_beyond(inner, levels - 1); };
  if (value.is_array()) return std::ranges::any_of(value.get_array(), too_deep);
  return std::ranges::any_of(value.get_object(),
                             [&](const auto& member) { return too_deep(member.value()); });
}

void find_nuls(const json::Value& value, std::string& path, std::vector<json::Issue>& issues) {
  const auto check = [&](std::string_view text) {
    if (text.contains('\0') && issues.size() < max_config_issues) {
      issues.push_back({path, "unstorable_text", "Text may not hold the character NUL."});
    }
  };
  const auto descend = [&](std::string_view token, const json::Value& inner) {
    const std::size_t length = path.size();
    json::append_token(path, token);
    find_nuls(inner, path, issues);
    path.resize(length);
  };
  if (value.is_string()) check(value.get_string());
  for (std::size_t i = 0; value.is_array() && i < value.get_array().size(); ++i) {
    descend(std::to_string(i), value.get_array()[i]);
  }
  if (!value.is_object()) return;
  for (const auto& [name, inner] : value.get_object()) {
    check(name);
    descend(name, inner);
  }
}

std::unexpected<Refusal> past_limit(std::string error, std::string_view name, std::size_t limit) {
  return std::unexpected(Refusal{Category::too_large,
                                 "SETTINGS_TOO_LARGE",
                                 std::move(error),
                                 "Split it into several resources.",
                                 {{name, limit}}});
}

}  // namespace

Decision<json::Validation> normalise_config(const Kind& kind, const Shape& shape,
                                            json::Value& config, std::string& canonical) {
  if (const auto too_much = shape.schema.fill_defaults(config)) {
    return std::unexpected(invalid_config({&*too_much, 1}));
  }
  if (nests_beyond(config, json::max_config_depth)) {
    return past_limit(fmt::format("A config nests at most {} levels deep.", json::max_config_depth),
                      "maxDepth", json::max_config_depth);
  }
  canonical = json::canonical(config);
  if (canonical.size() > max_config_bytes) {
    return past_limit(
        fmt::format("The config has {} bytes, and the limit is 1 MiB.", canonical.size()),
        "maxBytes", max_config_bytes);
  }

  // Secrets go before every issue, because an issue's path repeats members' names.
  json::Validation validation = shape.schema.validate(config, max_config_issues);
  const auto secrets = find_secrets(config, validation.marks, kind.secret_names, max_config_issues);
  if (!secrets.empty()) return std::unexpected(secret_refused(secrets, "/config"));

  if (canonical.contains("\\u0000")) {
    std::vector<json::Issue> issues;
    std::string path;
    find_nuls(config, path, issues);
    if (!issues.empty()) return std::unexpected(invalid_config(issues));
  }
  return validation;
}

}  // namespace settled::rules
