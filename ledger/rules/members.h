#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ledger/rules/state.h"

namespace settled::rules {

struct Member {
  std::string id;
  std::string email;
  Role role = Role::disabled;
};

std::optional<Member> find_member(const State& state, std::string_view id);
Role role_of(const State& state, std::string_view id);  // `disabled` for nobody.

// Addresses are one member's whatever their letter case.
std::string comparable_email(std::string_view email);
std::optional<Member> find_member_by_email(const State& state, std::string_view email);

}  // namespace settled::rules
