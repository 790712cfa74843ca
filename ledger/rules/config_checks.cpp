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

}  // namespace

std::unexpected<Refusal> config_too_large(std::string error, std::string_view limit_name,
                                          std::size_t limit) {
  return std::unexpected(Refusal{Category::too_large,
                                 "SETTINGS_TOO_LARGE",
                                 std::move(error),
                                 "Split it into several resources.",
                                 {{limit_name, limit}}});
}

std::vector<json::Issue> find_nuls(json::Value& config, std::string_view canonical) {
  std::vector<json::Issue> issues;
  if (!canonical.contains("\\u0000")) return issues;
  json::walk(config, [&](const json::Value& value, const json::Place& place) {
    if (issues.size() == max_config_issues) return json::Walk::pass;
    const bool in_name =
        std::string_view(place.pointer).substr(place.pointer.rfind('/') + 1).contains('\0');
    if (in_name || (value.is_string() && value.get_string().subview().contains('\0'))) {
      issues.push_back({place.pointer, "unstorable_text", "Text may not hold the character NUL."});
    }
    return json::Walk::descend;
  });
  return issues;
}

Decision<json::Validation> normalise_config(const Shape& shape, json::Value& config,
                                            std::string& canonical) {
  if (auto too_much = shape.schema.fill_defaults(config)) {
    too_much->path.clear();  // It may lead into a secret, which has not been looked for yet.
    return std::unexpected(invalid_config({&*too_much, 1}));
  }
  if (nests_beyond(config, json::max_config_depth)) {
    return config_too_large(
        fmt::format("A config nests at most {} levels deep.", json::max_config_depth), "maxDepth",
        json::max_config_depth);
  }
  canonical = json::canonical(config);
  if (canonical.size() > max_config_bytes) {
    return config_too_large(
        fmt::format("The config has {} bytes, and the limit is 1 MiB.", canonical.size()),
        "maxBytes", max_config_bytes);
  }
  return shape.schema.validate(config, max_config_issues);
}

}  // namespace settled::rules
