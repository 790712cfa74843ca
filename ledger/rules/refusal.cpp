#include "ledger/rules/refusal.h"

#include <fmt/core.h>

#include <algorithm>

#include "ledger/json/pointer.h"

namespace settled::rules {

std::string without_secret(std::string_view pointer) {
  std::string safe;
  for (const std::string& token : json::tokens_of(pointer)) {
    if (secret_in_text(token)) return safe + "/…";
    json::append_token(safe, token);
  }
  return safe;
}

json::Array issues_json(std::span<const json::Issue> issues, std::string_view path_prefix) {
  json::Array list;
  for (const json::Issue& issue : issues) {
    list.emplace_back(json::Object{{"path", std::string(path_prefix) + issue.path},
                                   {"code", issue.code},
                                   {"message", issue.message}});
  }
  return list;
}

Refusal invalid_config(std::span<const json::Issue> issues, std::string_view part) {
  return {Category::validation,
          "SETTINGS_INVALID",
          "The config does not fit its kind.",
          "Mend every issue listed and plan again. get_docs shows each kind's schema, which for a "
          "kind of your own an admin can loosen.",
          {{"issues", issues_json(issues, part)}}};
}

Refusal secret_refused(std::span<const SecretPlace> places, std::string_view pointer_prefix) {
  json::Array list;
  for (const SecretPlace& place : places) {
    list.emplace_back(json::Object{{"pointer", std::string(pointer_prefix) + place.pointer},
                                   {"kind", place.label}});
  }
  Refusal refusal{Category::validation,
                  "SECRET_ARGUMENT_REFUSED",
                  "The call holds what looks like a secret, where it may have none.",
                  "Leave it out of the places listed. A person enters a secret with set_secret. A "
                  "field that is "
                  "only named like one needs \"x-secret\": false in its kind's schema.",
                  {{"places", std::move(list)}}};
  if (std::ranges::count(places, SecretBasis::mask, &SecretPlace::basis) == std::ssize(places)) {
    refusal.error = "A mask does not stand for a secret that is stored here now.";
    refusal.hint =
        "Read or export the resource again, and send each mask just as it comes. A mask stands "
        "for a whole value, which is changed by sending all of it. Leaving it out deletes the "
        "secret.";
  }
  return refusal;
}

}  // namespace settled::rules
