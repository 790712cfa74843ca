#include "ledger/rules/change_secrets.h"

#include <algorithm>

#include "ledger/json/parse.h"
#include "ledger/json/write.h"
#include "ledger/rules/config_checks.h"
#include "ledger/rules/secret_addresses.h"

namespace settled::rules {
namespace {

bool holds_mask(const json::Value& value) {
  if (value.is_array()) return std::ranges::any_of(value.get_array(), holds_mask);
  return value.is_object() &&
         (is_mask(value) || std::ranges::any_of(value.get_object(), [](const auto& member) {
            return holds_mask(member.value());
          }));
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
    mask = std::move(secret.value);
    return true;
  }
  // In an array, the index may since belong to another element.
  if (ref.empty() && place.in_array) return false;
  const StoredSecret* stored =
      ref.empty() ? found_or_null(by_pointer_, place.pointer) : found_or_null(by_ref_, ref);
  if (stored == nullptr) return false;
  origins_[place.pointer] = {.kept = stored,
                             .moved = without_indexes(change_.request.config, place.pointer) !=
                                      without_indexes(*change_.before(), stored->pointer)};
  restored_bytes_ += stored->bytes;
  mask = stored->secret.value;
  return true;
}

// What set_secret put at a place that says nothing of secrets must not come back in clear when a
// file with the same value, or the next one, is applied.
void ChangeSecrets::note_if_declared(const json::Value& value, const json::Place& place) {
  const StoredSecret* here = found_or_null(by_pointer_, place.pointer);
  const bool takes_its_place =
      here != nullptr && here->secret.declared && (!place.in_array || may_send());
  const bool is_it_moved = place.in_array && value.is_string() &&
                           by_declared_text_.contains(value.get_string().subview());
  if (takes_its_place || is_it_moved) origins_[place.pointer].declared = true;
}

Decision<> ChangeSecrets::restore_masks() {
  // Above any config that fits its limit, and a bound on one secret that is kept many times over.
  constexpr std::size_t most_restored_bytes = 4 * max_config_bytes;
  json::Value& config = change_.request.config;
  if (!stored_.empty() || holds_mask(config)) {
    json::walk(config, [&](json::Value& value, const json::Place& place) {
      if (restored_bytes_ > most_restored_bytes || bad_masks_.size() >= max_config_issues) {
        return json::Walk::pass;
      }
      if (!is_mask(value)) {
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
  if (!change_.request.declared_secret.empty()) {
    origins_[change_.request.declared_secret].declared = true;
  }
  if (restored_bytes_ <= most_restored_bytes) return {};
  return config_too_large("With its secrets the config has over 1 MiB.", "maxBytes",
                          max_config_bytes);
}

std::vector<SecretPlace> ChangeSecrets::refused_places(std::span<const json::Mark> marks) const {
  // A secret may move only to a place that is meant for one: others' values get shown and logged.
  TextMap<bool> meant_for_secrets;
  if (std::ranges::any_of(origins_, [](const auto& origin) { return origin.second.moved; })) {
    for (const SecretPlace& place : find_secrets(change_.request.config, marks,
                                                 change_.kind->secret_names, max_config_secrets)) {
      if (place.basis == SecretBasis::place) meant_for_secrets[place.pointer];
    }
  }

  std::vector<SecretPlace> refused;
  for (const SecretPlace& place : places_) {
    const auto origin = origins_.find(place.pointer);
    if (origin != origins_.end() && origin->second.kept != nullptr) {
      if (origin->second.moved && !meant_for_secrets.contains(place.pointer)) {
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
    refuse_unless_listed(
        around.empty() || mask.basis != SecretBasis::mask ? mask : lost_mask(std::string(around)));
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
  std::vector<json::Mark> with_origins;
  if (!origins_.empty()) with_origins.assign(marks.begin(), marks.end());
  for (const auto& [pointer, origin] : origins_) {
    with_origins.push_back({json::Mark::Type::secret, pointer});
  }
  places_ = find_secrets(change_.request.config, origins_.empty() ? marks : with_origins,
                         change_.kind->secret_names, max_config_secrets + 1);
  if (places_.empty() && bad_masks_.empty()) return {};
  for (const SecretPlace& place : places_) pointers_.add(place.pointer);

  if (places_.size() > max_config_secrets && may_send()) {
    return config_too_large("A config holds at most 20,000 secrets.", "maxSecrets",
                            max_config_secrets);
  }
  const std::vector<SecretPlace> refused = refused_places(marks);
  if (!refused.empty()) return std::unexpected(secret_refused(refused, "/config"));
  return {};
}

Decision<bool> ChangeSecrets::mask() {
  if (places_.empty()) return false;
  const json::Value& clear = change_.request.config;
  const json::Value nothing;
  SecretAddresses addresses(clear);
  SecretAddresses old_addresses(stored_.empty() ? nothing : *change_.before());
  json::Value masked = clear;
  bool redirects = false;

  for (const SecretPlace& place : places_) {
    const auto known = origins_.find(place.pointer);
    const Origin origin = known != origins_.end() ? known->second : Origin();
    json::Value& value = *json::find(masked, place.pointer);
    std::string beside = addresses.digest_beside(place.pointer);
    if (origin.parcel_addresses.value_or(beside) != beside) {
      return std::unexpected(secret_refused({{lost_mask(place.pointer)}}, "/config"));
    }

    // A secret that is sent again as it is stored counts as kept, unless its addresses changed:
    // then it is entered for those.
    const StoredSecret* stored =
        origin.kept != nullptr ? origin.kept : found_or_null(by_pointer_, place.pointer);
    const bool stays = stored != nullptr &&
                       (stored->secret.addresses == beside ||
                        addresses.stood_before(place.pointer, old_addresses, stored->pointer));
    if (origin.kept != nullptr || (stays && json::equal(stored->secret.value, value))) {
      redirects = redirects || !stays;
      value = stored->mask;
      continue;
    }
    json::Value mask = mask_of(value);
    change_.new_secrets.push_back(
        {place.pointer, Secret{std::move(value), std::move(beside), origin.declared}.text()});
    value = std::move(mask);
  }
  change_.config = json::canonical(masked);
  change_.masked_after = std::move(masked);
  return redirects;
}

}  // namespace settled::rules
