#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/log/event.h"

namespace settled::rules {

// A prefix without a slash is a whole kind, not the start of several kinds' names.
bool has_prefix(std::span<const std::string> prefixes, std::string_view key);

// Whom the rules decide for.
struct Caller {
  std::string member;
  std::string credential;
  Role role = Role::disabled;
  CredentialClass credential_class = CredentialClass::person;
  std::vector<std::string> prefixes;  // Of the keys within reach; none means all.

  CredentialClass key_class = CredentialClass::person;  // Over MCP, the other is `agent`.

  // settled itself, making a change that it has authorised by other means.
  static Caller trusted() { return {.role = Role::owner}; }
  bool is_trusted() const { return member.empty(); }
  bool is_agent() const { return credential_class == CredentialClass::agent; }

  // An auditor reads whatever any role reads, and writes nothing.
  bool reads_as(Role needed) const { return role != Role::disabled && role >= needed; }
  bool writes_as(Role needed) const { return role != Role::auditor && reads_as(needed); }

  bool reaches(std::string_view key) const;
  bool reaches_into(std::string_view kind) const;  // Whether it reaches any key of the kind.

  ledger::Actor actor() const { return {{}, member, credential, role, credential_class}; }
};

}  // namespace settled::rules
