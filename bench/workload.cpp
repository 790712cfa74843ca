#include "bench/workload.h"

#include <fmt/compile.h>

#include <array>

#include "ledger/check.h"

namespace settled::bench {

constexpr std::string_view service_definition = R"({
  "schema": {
    "type": "object", "additionalProperties": false,
    "required": ["image", "logLevel", "owner", "region", "replicas", "timeoutMs"],
    "properties": {
      "image": {"type": "string", "pattern": "^[a-z]+:[0-9a-f]+$"},
      "logLevel": {"enum": ["info", "warn"]},
      "owner": {"type": "string", "maxLength": 40},
      "region": {"enum": ["eu-west-1", "eu-west-2", "us-east-1", "us-west-2"]},
      "replicas": {"type": "integer", "minimum": 0, "maximum": 1000},
      "timeoutMs": {"type": "integer", "minimum": 1}}},
  "effects": [{"effect": "reduces-capacity", "risk": "high",
               "when": {"path": "/replicas", "change": "decreased"}}]})";

std::string service_id(std::size_t key) { return fmt::format(FMT_COMPILE("prod/svc-{:05}"), key); }
std::string service_key(std::size_t key) { return "service/" + service_id(key); }

std::string random_config(Random& random) {
  constexpr std::array<std::string_view, 2> levels{"info", "warn"};
  constexpr std::array<std::string_view, 4> owners{"team-payments", "team-identity",
                                                   "team-platform", "team-commerce"};
  constexpr std::array<std::string_view, 4> regions{"eu-west-1", "eu-west-2", "us-east-1",
                                                    "us-west-2"};
  const std::uint64_t bits = random();
  std::string config = fmt::format(
      FMT_COMPILE(
          R"({{"image":"server:{:07x}","logLevel":"{}","owner":"{}","region":"{}","replicas":{},"timeoutMs":{}}})"),
      bits & 0xFFFFFFFU, levels.at((bits >> 28U) & 1U), owners.at((bits >> 29U) & 3U),
      regions.at((bits >> 31U) & 3U), 10 + ((bits >> 33U) & 0xFFFU) % 90,
      1000 + (bits >> 45U) % 9000);
  SETTLED_CHECK(config.size() == config_bytes);
  return config;
}

std::string random_reason(Random& random) {
  constexpr std::array<std::string_view, 4> aims{
      "Scale for the release of", "Roll back after incident", "Tune timeouts as agreed in",
      "Move region, as asked in"};
  const std::uint64_t bits = random();
  return fmt::format(FMT_COMPILE("{} OPS-{}"), aims.at(bits & 3U), 10'000 + (bits >> 2U) % 90'000);
}

std::string apply_arguments(std::size_t key, std::string_view config, std::string_view hash,
                            std::string_view reason) {
  const std::string id = service_id(key);
  std::string arguments = fmt::format(
      FMT_COMPILE(
          R"({{"changes":[{{"kind":"service","id":"{}","op":"set","config":{}}}],"expected":{{"service/{}":)"),
      id, config, id);
  hash.empty() ? arguments.append("null}") : arguments.append("\"").append(hash).append("\"}");
  if (!reason.empty()) arguments.append(R"(,"reason":")").append(reason).append("\"");
  return arguments += '}';
}

}  // namespace settled::bench
