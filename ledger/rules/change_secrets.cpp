#include "ledger/rules/change_secrets.h"

#include <algorithm>

#include "ledger/json/parse.h"
#include "ledger/json/write.h"
#include "ledger/rules/config_checks.h"
#include "ledger/rules/secret_addresses.h"

namespace settled::rules {
namespace {

constexpr std::size_t most_pointer_bytes = 8 << 20;

bool holds_mask(const json::Value& value) {
  if (value.is_array()) return std::ranges::any_of(value.get_array(), holds_mask);
  return value.is_object() &&
         (is_mask(value) || std::ranges::any_of(value.get_object(), [](const auto& member) {
            return holds_mask(member.value());
          }));
}

// In bytes, but for escapes and indexes.
std::size_t longest_pointer(const json::Value& value) {
  std::size_t longest = 0;
  if (value.is_array()) {
    for (const json::Value& each : value.get_array())
      longest = std::max(longest, 2 + longest_pointer(each));
  } else if (value.is_object()) {
    for (const auto& each : value.get_object()) {
      longest = std::max(longest, 1 + each.key().size() + longest_pointer(each.value()));
    }
  }
  return longest;
}

// Every secret is listed by its pointer, so long names nested deeply must not come with many.
std::size_t most_secrets_in(const json::Value& config) {
  return std::min(max_config_secrets, most_pointer_bytes / (1 + longest_pointer(config)));
}

// The pointer with one and the same token for every index.
std::string without_indexes(const json::Value& config, std::string_view pointer) {
  std::string place;
  const json::Value* value = &config;
  for (const std::string& token : json::tokens_of(pointer)) {
    if (value->is_array()) {
      place += "/~";
    } else {
      json::append_token(place, token);
    }
    value = json::child(value, token);
  }
  return place;
}

template <class Found>
Found found_or_null(const TextMap<Found>& map, std::string_view key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

SecretPlace lost_mask(std::string pointer) {
  return {std::move(pointer), std::string(lost_mask_label), SecretBasis::mask};
}

}  // namespace

ChangeSecrets::ChangeSecrets(const Batch& batch, PlannedChange& change)
    : batch_(batch), change_(change), opening_(batch.opening_of(change.request.kind)) {
  if (change.current && may_hold_masks(change.current->config)) {
    OpenedConfig opened = open_config(batch.before, change.key, *change.current, opening_);
    change.clear_before = std::move(opened.clear);
    stored_ = std::move(opened.secrets);
  }
  if (stored_.empty()) opening_ = Opening::values;
  for (const StoredSecret& stored : stored_) {
    by_ref_.emplace(json::text(stored.mask, "ref"), &stored);
    by_pointer_.emplace(stored.pointer, &stored);
    change.secret_bytes += stored.bytes;
    if (stored.secret.declared && stored.secret.value.is_string() && may_send()) {
      by_declared_text_.emplace(stored.secret.value.get_string(), &stored);
    }
  }
}

bool ChangeSecrets::may_send() const {
  return change_.kind->takes_secrets && !batch_.caller.is_agent();
}

bool ChangeSecrets::restore(json::Value& mask, const json::Place& place) {
  const std::string_view ref = json::text(mask, "ref");
  if (ref.starts_with(parcel_prefix)) {
    const auto text =
        may_send() ? batch_.before.open_parcel(change_.key, place.pointer, ref) : std::nullopt;
    if (!text) return false;
    Secret secret = Secret::from_text(*text);
    origins_[place.pointer] = {.parcel_addresses = secret.addresses, .declared = secret.declared};
    restored_bytes_ += place.pointer.size();
    mask = std::move(secret.value);
    return true;
  }
  // In an array, the index may since belong to another element.
  if (ref.empty() && place.in_array) return false;
  const StoredSecret* stored =
      ref.empty() ? found_or_null(by_pointer_, place.pointer) : found_or_null(by_ref_, ref);
  if (stored == nullptr) return false;
  origins_[place.pointer] = {.kept = stored,
                             .moved = place.pointer != stored->pointer &&
                                      without_indexes(change_.request.config, place.pointer) !=
                                          without_indexes(*change_.before(), stored->pointer)};
  restored_bytes_ += stored->bytes + place.pointer.size();
  if (stored->secret.declared) still_held_.insert(stored);
  mask = stored->secret.value;
  return true;
}

// What set_secret put at a place that says nothing of secrets must not come back in clear when a
// file with the same value, or the next one, is applied.
void ChangeSecrets::note_if_declared(const json::Value& value, const json::Place& place) {
  const StoredSecret* here = found_or_null(by_pointer_, place.pointer);
  const StoredSecret* same = place.in_array && value.is_string()
                                 ? found_or_null(by_declared_text_, value.get_string())
                                 : nullptr;
  if (same != nullptr) {
    still_held_.insert(same);
    origins_[place.pointer].declared = true;
    restored_bytes_ += place.pointer.size();
  } else if (here != nullptr && here->secret.declared) {
    if (!place.in_array) origins_[place.pointer].declared = true;
    if (place.in_array && may_send()) displaced_.push_back(here);
  }
}

// A value at a declared secret's index replaces it, unless elements have only shifted: the secret
// is now at another index, or the value was in the array before.
void ChangeSecrets::declare_successors_in_arrays() {
  std::erase_if(displaced_, [&](const StoredSecret* each) { return still_held_.contains(each); });
  if (displaced_.empty()) return;
  TextMap<bool> public_elements;
  json::Value masked = json::parse_trusted(change_.current.value().config);
  json::walk(masked, [&](const json::Value& value, const json::Place& place) {
    if (place.in_array && !value.is_structured()) public_elements[json::canonical(value)];
    return is_mask(value) ? json::Walk::pass : json::Walk::descend;
  });
  for (const StoredSecret* secret : displaced_) {
    const json::Value& value = *json::find(change_.request.config, secret->pointer);
    if (!public_elements.contains(json::canonical(value)))
      origins_[secret->pointer].declared = true;
  }
}

// Some kinds copy a field that a set leaves out from the stored config, which they see in clear.
void ChangeSecrets::keep_completed_secrets() {
  if (change_.shape->check == nullptr || change_.shape->check->complete == nullptr) return;
  for (const StoredSecret& stored : stored_) {
    const json::Value* value = json::find(change_.request.config, stored.pointer);
    if (value != nullptr && stored.secret.declared && json::equal(*value, stored.secret.value)) {
      origins_.try_emplace(stored.pointer, Origin{.kept = &stored});
    }
  }
}

Decision<> ChangeSecrets::restore_masks() {
  // Above any config that fits its limit, and a bound on one secret that is kept many times over.
  constexpr std::size_t most_restored_bytes = (4 * max_config_bytes) + most_pointer_bytes;
  json::Value& config = change_.request.config;
  if (!stored_.empty() || holds_mask(config)) {
    json::walk(config, [&](json::Value& value, const json::Place& place) {
      if (restored_bytes_ > most_restored_bytes || bad_masks_.size() >= max_config_issues) {
        return json::Walk::pass;
      }
      if (!is_mask(value)) {
        // Sealing it would replace the secret with what its sender took for an addition to it.
        if (json::flag(value, "masked") && by_pointer_.contains(place.pointer)) {
          bad_masks_.push_back({place.pointer, std::string(altered_mask_label), SecretBasis::mask});
        }
        note_if_declared(value, place);
        return json::Walk::descend;
      }
      if (const auto label = secret_in_text(json::text(value, "preview"))) {
        bad_masks_.push_back({place.pointer + "/preview", std::string(*label)});
      }
      if (!restore(value, place)) bad_masks_.push_back(lost_mask(place.pointer));
      return json::Walk::pass;
    });
  }
  declare_successors_in_arrays();
  if (!change_.request.declared_secret.empty()) {
    origins_[change_.request.declared_secret].declared = true;
  }
  if (restored_bytes_ <= most_restored_bytes) return {};
  return config_too_large("With its secrets the config has over 1 MiB.", "maxBytes",
                          max_config_bytes);
}

bool ChangeSecrets::is_first_declared(const Origin& origin, std::string_view pointer) const {
  const StoredSecret* stored = origin.declared ? found_or_null(by_pointer_, pointer) : nullptr;
  return stored != nullptr && !stored->secret.declared;
}

void ChangeSecrets::find_places_meant_for_secrets(std::span<const json::Mark> marks) {
  if (std::ranges::none_of(origins_, [&](const auto& each) {
        return each.second.moved || is_first_declared(each.second, each.first);
      })) {
    return;
  }
  const json::Value& config = change_.request.config;
  for (const SecretPlace& place :
       find_secrets(config, marks, change_.kind->secret_names, most_secrets_in(config))) {
    if (place.basis == SecretBasis::place) meant_for_secrets_[place.pointer];
  }
}

std::vector<SecretPlace> ChangeSecrets::refused_places() const {
  std::vector<SecretPlace> refused;
  for (const SecretPlace& place : places_) {
    const auto origin = origins_.find(place.pointer);
    if (origin != origins_.end() && origin->second.kept != nullptr) {
      // It may move only to a place that is meant for secrets: others' values get shown and logged.
      if (origin->second.moved && !meant_for_secrets_.contains(place.pointer)) {
        refused.push_back(lost_mask(place.pointer));
      }
    } else if (place.basis == SecretBasis::mask) {
      // One who may not read the resource is told that instead.
      if (change_.current) refused.push_back(place);
    } else if (!may_send() || place.pointer.empty()) {
      refused.push_back(place);
    }
  }
  // The search does not look inside a secret, where a mask would be sealed as if it were a value.
  const auto refuse_unless_listed = [&](SecretPlace place) {
    if (refused.size() < max_config_issues &&
        std::ranges::count(refused, place.pointer, &SecretPlace::pointer) == 0) {
      refused.push_back(std::move(place));
    }
  };
  for (const SecretPlace& mask : bad_masks_) {
    const std::string_view around = pointers_.around(mask.pointer);
    const bool is_inside =
        !around.empty() && around != mask.pointer &&
        (mask.basis == SecretBasis::mask || mask.pointer != std::string(around) + "/preview");
    refuse_unless_listed(is_inside ? lost_mask(std::string(around)) : mask);
  }
  for (const auto& [pointer, origin] : origins_) {
    const std::string_view around = pointers_.around(pointer);
    if (origin.kept != nullptr && around != pointer)
      refuse_unless_listed(lost_mask(std::string(around)));
  }
  refused.resize(std::min(refused.size(), max_config_issues));
  return refused;
}

Decision<> ChangeSecrets::find(std::span<const json::Mark> marks) {
  keep_completed_secrets();
  std::vector<json::Mark> with_origins;
  if (!origins_.empty()) with_origins.assign(marks.begin(), marks.end());
  for (const auto& [pointer, origin] : origins_) {
    with_origins.push_back({json::Mark::Type::secret, pointer});
  }
  const std::size_t most = most_secrets_in(change_.request.config);
  places_ = find_secrets(change_.request.config, origins_.empty() ? marks : with_origins,
                         change_.kind->secret_names, most + 1);
  if (places_.empty() && bad_masks_.empty()) return {};
  for (const SecretPlace& place : places_) pointers_.add(place.pointer);

  // The search has stopped early, so the rest of the config may hold anything.
  const auto is_kept = [&](const SecretPlace& place) { return origins_.contains(place.pointer); };
  if (places_.size() > most && (may_send() || std::ranges::all_of(places_, is_kept))) {
    return config_too_large(
        "A config holds at most 20,000 secrets, and fewer if it has paths of over 400 bytes.",
        "maxSecrets", most);
  }
  find_places_meant_for_secrets(marks);
  const std::vector<SecretPlace> refused = refused_places();
  if (!refused.empty()) return std::unexpected(secret_refused(refused, "/config"));
  return {};
}

// Whether sealing the value at `pointer` would store nothing new.
bool ChangeSecrets::is_as_stored(const Origin& origin, const StoredSecret& stored,
                                 std::string_view pointer) const {
  // A secret that only its shape gave away must now be remembered as declared.
  if (is_first_declared(origin, pointer) && !meant_for_secrets_.contains(pointer)) return false;
  // Even a kept one differs, if defaults have been filled into it.
  return (origin.kept != nullptr && opening_ == Opening::stand_ins) ||
         json::equal(stored.secret.value, *json::find(change_.request.config, pointer));
}

Decision<bool> ChangeSecrets::mask() {
  if (places_.empty()) return false;
  const json::Value& clear = change_.request.config;
  const json::Value nothing;
  SecretAddresses addresses(clear);
  SecretAddresses old_addresses(change_.clear_before ? *change_.clear_before : nothing);
  json::Value masked = clear;
  bool redirects = false;
  // Such a plan could not see the addresses within the stored secrets.
  const bool planned_with_stand_ins = !stored_.empty() && batch_.redefines(change_.request.kind);

  for (const SecretPlace& place : places_) {
    const auto known = origins_.find(place.pointer);
    const Origin origin = known != origins_.end() ? known->second : Origin();
    json::Value& value = *json::find(masked, place.pointer);
    std::string beside = addresses.digest_beside(place.pointer);
    if (origin.parcel_addresses.value_or(beside) != beside && !planned_with_stand_ins) {
      return std::unexpected(secret_refused({{lost_mask(place.pointer)}}, "/config"));
    }

    // A secret that is sent again as it is stored counts as kept, unless its addresses changed:
    // then it is entered for those.
    const StoredSecret* stored =
        origin.kept != nullptr ? origin.kept : found_or_null(by_pointer_, place.pointer);
    const bool stays = stored != nullptr &&
                       (stored->secret.addresses == beside ||
                        addresses.stood_before(place.pointer, old_addresses, stored->pointer));
    redirects = redirects || (origin.kept != nullptr && !stays);
    if ((origin.kept != nullptr || stays) && is_as_stored(origin, *stored, place.pointer)) {
      value = stored->mask;
      continue;
    }
    json::Value mask = mask_of(value);
    Secret secret = origin.kept != nullptr
                        ? stored->secret
                        : Secret{.addresses = std::move(beside), .declared = origin.declared};
    secret.value = std::move(value);
    change_.new_secrets.push_back({place.pointer, secret.text()});
    value = std::move(mask);
  }
  change_.config = json::canonical(masked);
  change_.masked_after = std::move(masked);
  return redirects;
}

}  // namespace settled::rules
