#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/json/schema.h"
#include "ledger/rules/state.h"
#include "ledger/text_map.h"

// A stored config has a mask wherever it has a secret, so that whatever copies it is safe. No
// caller's JSON of that form is ever stored: it keeps a secret, or it is refused.
namespace settled::rules {

inline constexpr std::size_t max_config_secrets = 20'000;

// What is sealed for one secret.
struct Secret {
  json::Value value;
  std::string addresses;  // The digest of those that stood beside it when it was entered.
  bool declared = false;  // By set_secret, so that it stays a secret whatever it looks like.

  std::string text() const;
  static Secret from_text(std::string_view text);
};

// {"masked": true}, with a preview for a string. A sealed secret's mask also gets a `ref`.
json::Value mask_of(const json::Value& secret);

// False means that the canonical text has no mask; true, that it probably has one.
inline bool may_hold_masks(std::string_view config) { return config.contains(R"("masked":true)"); }

struct StoredSecret {
  std::string pointer;
  json::Value mask;
  Secret secret;
  std::size_t bytes = 0;
};

struct OpenedConfig {
  json::Value clear;
  std::vector<StoredSecret> secrets;
};

// A schema can test a secret letter by letter. So one that is only being planned, which leaves no
// record, gets to see stand-ins.
enum class Opening : std::uint8_t { values, stand_ins };

// Requires a resource that exists.
OpenedConfig open_config(const State& state, std::string_view key, const Resource& resource,
                         Opening opening = Opening::values);

// The places of one config's secrets.
class SecretPointers {
 public:
  void add(std::string pointer) { places_[std::move(pointer)]; }

  // The place that `pointer` is, or lies within; empty if there is none.
  std::string_view around(std::string_view pointer) const;

  // Makes issues tell nothing of the inside of a secret, whose members' names are secret too.
  // Drops those that a stand-in may have caused.
  void veil(std::vector<json::Issue>& issues, Opening opening) const;
  void veil(std::vector<json::Mark>& marks, Opening opening) const;

 private:
  TextMap<bool> places_;
};

struct Kind;

// Masks what `kind` takes for secrets in a config that was stored under an earlier definition.
// Returns whether there were any.
bool mask_clear_secrets(const Kind& kind, json::Value& config);

// A past revision, with masks also where its kind has since come to have secrets. Its hash is no
// longer that of the revision.
Resource as_shown(const State& now, std::string_view key, Resource revision);

}  // namespace settled::rules
