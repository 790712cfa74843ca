#include "ledger/rules/refusal.h"

#include <fmt/core.h>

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
          "Mend every issue listed and plan again. get_docs shows each kind's schema.",
          {{"issues", issues_json(issues, part)}}};
}

Refusal secret_refused(std::span<const SecretPlace> places, std::string_view pointer_prefix) {
  json::Array list;
  for (const SecretPlace& place : places) {
    list.emplace_back(json::Object{{"pointer", std::string(pointer_prefix) + place.pointer},
                                   {"kind", place.label}});
  }
  return {
      Category::validation,
      "SECRET_ARGUMENT_REFUSED",
      "The call holds what looks like a secret, or a mask with no secret behind it.",
      "Remove what data.places points to. To keep a stored secret, send its mask as you read it. "
      "A person enters a new one with set_secret. A field that is only named like a secret needs "
      "\"x-secret\": false in its kind's schema.",
      {{"places", std::move(list)}}};
}

}  // namespace settled::rules
