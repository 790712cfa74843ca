#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "ledger/json/pointer.h"
#include "ledger/rules/masks.h"
#include "ledger/rules/named_checks.h"

namespace settled::rules {

// The secrets of one set, through the steps of its plan, which must come in this order.
class ChangeSecrets {
 public:
  ChangeSecrets(const Batch& batch, PlannedChange& change);

  // Puts into the config the secret that each mask stands for. Requires `change.current`.
  Decision<> restore_masks();

  // Finds the config's secrets, and refuses those that the caller may not send, and masks that
  // stand for nothing.
  Decision<> find(std::span<const json::Mark> marks);

  // Of issues or marks.
  void veil(auto& list) const { pointers_.veil(list, opening_); }

  // Makes the masked config that the change shows and stores, and lists the secrets to seal.
  // Returns whether a kept secret has come to stand beside another address.
  Decision<bool> mask();

 private:
  // How a value came to be where it is, if not by being sent in clear at an ordinary place.
  struct Origin {
    const StoredSecret* kept = nullptr;
    bool moved = false;                           // Kept at another place, indexes aside.
    std::optional<std::string> parcel_addresses;  // What a saved plan sealed it beside.
    bool declared = false;
  };

  bool restore(json::Value& mask, const json::Place& place);
  void note_if_declared(const json::Value& value, const json::Place& place);
  void declare_successors_in_arrays();
  void keep_completed_secrets();
  bool may_send() const;
  bool is_first_declared(const Origin& origin, std::string_view pointer) const;
  void find_places_meant_for_secrets(std::span<const json::Mark> marks);
  std::vector<SecretPlace> refused_places() const;
  bool is_as_stored(const Origin& origin, const StoredSecret& stored,
                    std::string_view pointer) const;

  const Batch& batch_;
  PlannedChange& change_;
  Opening opening_;
  std::vector<StoredSecret> stored_;
  TextMap<const StoredSecret*> by_ref_;
  TextMap<const StoredSecret*> by_pointer_;
  TextMap<const StoredSecret*> by_declared_text_;
  TextMap<Origin> origins_;                     // By pointer.
  std::vector<const StoredSecret*> displaced_;  // Declared ones whose index has a clear value now.
  std::unordered_set<const StoredSecret*> still_held_;  // Declared ones, at whatever index.
  TextMap<bool> meant_for_secrets_;  // By name or schema. Found only where it matters.
  std::vector<SecretPlace> bad_masks_;
  std::size_t restored_bytes_ = 0;
  std::vector<SecretPlace> places_;
  SecretPointers pointers_;
};

}  // namespace settled::rules
