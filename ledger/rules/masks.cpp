#include "ledger/rules/masks.h"

#include <algorithm>
#include <set>

#include "ledger/json/parse.h"
#include "ledger/json/pointer.h"
#include "ledger/json/trim.h"
#include "ledger/json/write.h"
#include "ledger/rules/catalog.h"

namespace settled::rules {
namespace {

std::string preview_of(std::string_view text) {
  constexpr std::size_t shown = 4;
  constexpr std::size_t shortest_shown = 20;
  text = json::trimmed(text);

  std::size_t end = 0;
  for (std::size_t offset = 0, characters = 0; offset < text.size(); ++offset) {
    const bool continues_character = (static_cast<unsigned char>(text[offset]) & 0xC0U) == 0x80;
    if (continues_character) continue;
    if (characters++ == shown) end = offset;
    if (characters == shortest_shown) return std::string(text.substr(0, end)) + "…";
  }
  return "••••";
}

json::Value stand_in_for(const json::Value& secret, std::string_view ref) {
  if (secret.is_object()) return json::Object();
  if (secret.is_array()) return json::Array();
  return secret.is_string() ? json::Value(ref) : json::Value(0);
}

}  // namespace

std::string Secret::text() const {
  json::Writer out;
  out.begin_object().key("addresses").string(addresses).key("declared").boolean(declared);
  return out.key("value").raw(json::canonical(value)).end_object().take();
}

Secret Secret::from_text(std::string_view text) {
  json::Value sealed = json::parse_trusted(text);
  return {.value = std::move(sealed.as_object().at("value")),
          .addresses = std::string(json::text(sealed, "addresses")),
          .declared = json::flag(sealed, "declared")};
}

json::Value mask_of(const json::Value& secret) {
  json::Object mask{{"masked", true}};
  if (secret.is_string()) mask["preview"] = preview_of(secret.get_string());
  return mask;
}

OpenedConfig open_config(const State& state, std::string_view key, const Resource& resource,
                         Opening opening) {
  OpenedConfig opened{.clear = json::parse_trusted(resource.config)};
  if (!may_hold_masks(resource.config)) return opened;
  json::walk(opened.clear, [&](json::Value& value, const json::Place& place) {
    if (!is_mask(value)) return json::Walk::descend;
    const std::string_view ref = json::text(value, "ref");
    const auto text = state.unseal(key, ref);
    if (!text) return json::Walk::pass;
    StoredSecret stored{place.pointer, value, Secret::from_text(*text), text->size()};
    if (opening == Opening::stand_ins) stored.secret.value = stand_in_for(stored.secret.value, ref);
    value = stored.secret.value;
    opened.secrets.push_back(std::move(stored));
    return json::Walk::pass;
  });
  return opened;
}

std::string_view SecretPointers::around(std::string_view pointer) const {
  for (; !places_.empty() && !pointer.empty(); pointer = pointer.substr(0, pointer.rfind('/'))) {
    if (const auto found = places_.find(pointer); found != places_.end()) return found->first;
  }
  return "";
}

void SecretPointers::veil(std::vector<json::Issue>& issues, Opening opening) const {
  if (issues.empty()) return;
  std::set<std::string_view> sorted;
  for (const auto& place : places_) sorted.insert(place.first);
  const auto is_above_a_secret = [&](const json::Issue& issue) {
    const std::string below = issue.path + '/';
    const auto next = sorted.lower_bound(below);
    return next != sorted.end() && next->starts_with(below);
  };
  if (opening == Opening::stand_ins) {
    std::erase_if(issues, [&](const json::Issue& issue) {
      return !around(issue.path).empty() ||
             (issue.code == "invalid_union" && is_above_a_secret(issue));
    });
  }
  for (json::Issue& issue : issues) {
    const std::string_view place = around(issue.path);
    if (!place.empty() && place.size() < issue.path.size()) {
      issue = {std::string(place), issue.code, "Inside this secret: " + issue.message};
    }
    // Its message names places below.
    if (issue.code == "invalid_union" && (!place.empty() || is_above_a_secret(issue))) {
      issue.message = "Expected one of the forms that the schema lists here.";
    }
  }
}

void SecretPointers::veil(std::vector<json::Mark>& marks, Opening opening) const {
  if (opening == Opening::stand_ins) {
    std::erase_if(marks, [&](const json::Mark& mark) { return !around(mark.path).empty(); });
  }
  for (json::Mark& mark : marks) {
    if (const std::string_view place = around(mark.path); !place.empty()) mark.path = place;
  }
}

bool mask_clear_secrets(const Kind& kind, json::Value& config) {
  if (!kind.common_shape) return false;
  const auto marks = kind.common_shape->schema.validate(config, 1).marks;
  bool altered = false;
  for (const SecretPlace& place : find_secrets(config, marks, kind.secret_names, SIZE_MAX)) {
    if (place.basis == SecretBasis::mask) continue;
    json::Value& value = *json::find(config, place.pointer);
    value = mask_of(value);
    altered = true;
  }
  return altered;
}

Resource as_shown(const State& now, std::string_view key, Resource revision) {
  if (!revision.exists() ||
      now.find(key_of(definition_kind, kind_of(key))).revision <= revision.revision) {
    return revision;
  }
  const auto kind = find_kind(now, kind_of(key));
  if (!kind) return revision;
  json::Value config = json::parse_trusted(revision.config);
  if (!mask_clear_secrets(*kind, config)) return revision;
  const auto text = std::make_shared<const std::string>(json::canonical(config));
  return {revision.revision, *text, text};
}

}  // namespace settled::rules
