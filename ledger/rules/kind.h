#pragma once

#include <cstdint>
#include <expected>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/json/schema.h"
#include "ledger/rules/caller.h"
#include "ledger/rules/condition.h"
#include "ledger/rules/refusal.h"
#include "ledger/rules/secrets.h"

namespace settled::rules {

enum class Op : std::uint8_t { set, remove, act };

enum class IdForm : std::uint8_t {
  path,    // Any printable text, which may hold `/`.
  none,    // A singleton.
  name,    // A kind's name.
  opaque,  // Says nothing of a person, because a key can never be erased.
  policy,  // One of the kind's `policies`.
  parts,   // The kind's `idParts`, with `/` between them.
};

struct IdPart {
  enum class Form : std::uint8_t { word, slug, encoded };
  std::string field;
  Form form;
};

// What a resource belongs to, which decides who may read it.
enum class Domain : std::uint8_t { organization, project, instance };

enum class Writers : std::uint8_t { anyone, no_agents, people };

// A named action on a resource, which reaches outside and leaves the resource as it is.
struct Act {
  json::Schema args;
  std::string effect;
  Risk risk;
};

struct EffectRule {
  std::string effect;
  Risk risk;
  Condition when;
};

struct NamedCheck;

// What one resource must look like, who may read it, and what changing it does.
struct Shape {
  json::Schema schema;
  Role read;
  std::vector<EffectRule> effects;
  const NamedCheck* check = nullptr;
  bool closed_to_agents = false;
};

// A compiled kind definition. Immutable. Built-in kinds and users' kinds share the format; the
// schema of the kind `kind` decides which members a user may write.
struct Kind {
  // The issues' paths point into `definition`, which must have the form that that schema describes.
  static std::expected<Kind, std::vector<json::Issue>> compile(json::Value definition,
                                                               json::Lengths lengths);

  bool takes(Op op) const;

  // The shape of the resource with this id, which is empty for a singleton.
  Decision<const Shape*> shape_of(std::string_view id) const;

  const Shape* find_shape(std::string_view id) const;  // nullptr for an unknown policy.

  std::string_view role_refusal() const;  // The code.

  json::Value definition;
  int order = 0;  // Of writes within a batch. Users' kinds all have user_kind_order.
  IdForm ids = IdForm::path;
  Risk base_risk = Risk::low;
  Role read = Role::member;
  Role write = Role::developer;
  Domain domain = Domain::organization;
  Writers writers = Writers::anyone;
  bool takes_secrets = true;  // Not where settled itself reads the configs.
  SecretNames secret_names = SecretNames::count;
  std::string owner;  // The kind of fact that each resource comes and goes with, if any.
  std::vector<IdPart> id_parts;
  std::vector<std::string> reserved_ids;
  std::vector<Op> ops;
  std::map<std::string, Act, std::less<>> acts;
  std::optional<Shape> common_shape;  // Absent where each policy has its own.
  std::map<std::string, Shape, std::less<>> policies;
};

inline constexpr int user_kind_order = 100;

struct NamedKind {
  std::string name;
  std::shared_ptr<const Kind> kind;
};

}  // namespace settled::rules

template <>
inline constexpr auto settled::names<settled::rules::Op> = words("set", "delete", "act");
template <>
inline constexpr auto settled::names<settled::rules::IdForm> =
    words("path", "none", "name", "opaque", "policy", "parts");
template <>
inline constexpr auto settled::names<settled::rules::IdPart::Form> =
    words("word", "slug", "encoded");
template <>
inline constexpr auto settled::names<settled::rules::Domain> =
    words("organization", "project", "instance");
template <>
inline constexpr auto settled::names<settled::rules::Writers> =
    words("anyone", "no-agents", "people");
