#pragma once

#include <cstdint>
#include <expected>
#include <map>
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

  Role read_role_of(std::string_view id) const;

  Decision<> check_read(const Caller& caller, std::string_view key, const Shape& shape) const;
  Decision<> check_write(const Caller& caller) const;
  Refusal role_refused(std::string_view verb, Role needed) const;

  json::Value definition;
  int order = 0;  // Of writes within a batch. Users' kinds all have user_kind_order.
  IdForm ids = IdForm::path;
  Risk base_risk = Risk::low;
  Role read = Role::member;
  Role write = Role::developer;
  bool people_only = false;
  SecretNames secret_names = SecretNames::count;
  std::vector<Op> ops;
  std::optional<Shape> common_shape;  // Absent where each policy has its own.
  std::map<std::string, Shape, std::less<>> policies;
};

inline constexpr int user_kind_order = 100;

// For a key outside the caller's prefixes.
Refusal out_of_reach(const Caller& caller);

}  // namespace settled::rules

template <>
inline constexpr auto settled::names<settled::rules::Op> = words("set", "delete", "act");
template <>
inline constexpr auto settled::names<settled::rules::IdForm> =
    words("path", "none", "name", "opaque", "policy");
