#include "api/auth/scopes.h"

namespace settled::api {

Scopes::Scopes(std::initializer_list<Scope> scopes) {
  for (const Scope scope : scopes) bits_.set(std::to_underlying(scope));
}

Scopes Scopes::from_json(const json::Array& scope_names) {
  Scopes scopes;
  for (const json::Value& name : scope_names) {
    if (const auto scope = named<Scope>(name.as_string()))
      scopes.bits_.set(std::to_underlying(*scope));
  }
  return scopes;
}

Scopes Scopes::default_for(CredentialClass credential_class) {
  if (credential_class == CredentialClass::agent) {
    return {Scope::mcp_connect, Scope::settings_read, Scope::settings_write, Scope::audit_read};
  }
  if (credential_class == CredentialClass::app)
    return {Scope::settings_read, Scope::settings_write};
  Scopes all;
  all.bits_.set();
  return all;
}

Scopes Scopes::within(Scopes limit) const {
  limit.bits_ &= bits_;
  return limit;
}

json::Array Scopes::to_json() const {
  json::Array list;
  for (std::size_t i = 0; i < bits_.size(); ++i) {
    if (bits_.test(i)) list.emplace_back(names<Scope>.at(i));
  }
  return list;
}

}  // namespace settled::api
