#include "ledger/rules/refusal.h"

#include <fmt/core.h>

namespace settled::rules {

json::Array issues_json(std::span<const json::Issue> issues, std::string_view path_prefix) {
  json::Array list;
  for (const json::Issue& issue : issues) {
    list.emplace_back(json::Object{{"path", std::string(path_prefix) + issue.path},
                                   {"code", issue.code},
                                   {"message", issue.message}});
  }
  return list;
}

Refusal invalid_config(std::span<const json::Issue> issues) {
  return {Category::validation,
          "SETTINGS_INVALID",
          "The config does not fit its kind.",
          "Mend every issue listed and plan again. get_docs shows each kind's schema.",
          {{"issues", issues_json(issues, "/config")}}};
}

Refusal secret_refused(std::span<const SecretPlace> places, std::string_view pointer_prefix) {
  json::Array list;
  for (const SecretPlace& place : places) {
    list.emplace_back(json::Object{{"pointer", std::string(pointer_prefix) + place.pointer},
                                   {"kind", place.label}});
  }
  return {Category::validation,
          "SECRET_ARGUMENT_REFUSED",
          "The call holds what looks like a secret, and was not stored.",
          "Remove what data.places points to. If a field is only named like a secret, its kind's "
          "schema can say \"x-secret\": false there.",
          {{"places", std::move(list)}}};
}

}  // namespace settled::rules
