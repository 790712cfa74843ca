#include <gmock/gmock.h>

#include "ledger/json/parse.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/secret_names.h"

namespace settled::rules {
namespace {

class NothingStored final : public State {
 public:
  Catalog catalog() const override { return Catalog::platform; }
  Resource find(std::string_view) const override { return {}; }
  void scan(std::string_view, std::string_view, const Visitor&) const override {}
};

bool would_be_taken_for_secret(std::string_view name, const json::Value& schema) {
  const std::string_view type = json::text(schema, "type");
  if (json::member(schema, "x-secret") != nullptr || type == "boolean") return false;
  const NameMeaning meaning = meaning_of_name(name);
  if (meaning == NameMeaning::nothing) return false;
  return meaning == NameMeaning::secret || (type != "integer" && type != "number");
}

// The fields, declared at any depth, whose name alone would make their value a secret.
std::vector<std::string> unmarked_fields(const json::Value& definition) {
  std::vector<std::string> found;
  const auto descend = [&](const json::Value& inner) {
    std::ranges::move(unmarked_fields(inner), std::back_inserter(found));
  };
  if (definition.is_array()) std::ranges::for_each(definition.get_array(), descend);
  if (!definition.is_object()) return found;
  for (const auto& entry : definition.get_object()) descend(entry.value());
  if (const json::Value* properties = json::member(definition, "properties")) {
    for (const auto& [name, schema] : properties->as_object()) {
      if (would_be_taken_for_secret(name, schema)) found.emplace_back(name);
    }
  }
  return found;
}

TEST(BuiltInSchemas, SayOfEachFieldNamedLikeASecretWhetherItIsOne) {
  for (const auto& [name, kind] : list_kinds(NothingStored())) {
    EXPECT_THAT(unmarked_fields(kind->definition), ::testing::IsEmpty()) << name;
  }
}

TEST(BuiltInSchemas, AreSearchedAtEveryDepth) {
  const json::Value definition = json::parse_trusted(R"({"allOf": [{"items": {"properties": {
    "apiKeyId": {"type": "string"}, "credentialId": {"x-secret": false},
    "tokenName": {"type": "string"}, "tokensPerDay": {"type": "integer"}}}}]})");
  EXPECT_THAT(unmarked_fields(definition), ::testing::ElementsAre("apiKeyId", "tokenName"));
}

}  // namespace
}  // namespace settled::rules
