#include "ledger/rules/members.h"

#include <boost/algorithm/string/case_conv.hpp>

#include "ledger/json/parse.h"
#include "ledger/memo.h"
#include "ledger/rules/catalog.h"

namespace settled::rules {
namespace {

// All but the id, which is not in the config.
std::shared_ptr<const Member> parse_member(const Resource& resource) {
  thread_local Memo<Member> parsed;
  return parsed.get(resource.config, [](std::string_view text) {
    const json::Value config = json::parse_trusted(text);
    return std::make_shared<const Member>(
        Member{.email = std::string(json::text(config, "email")),
               .role = named_or(json::text(config, "role"), Role::disabled)});
  });
}

Member read_member(std::string_view id, const Resource& resource) {
  Member member = *parse_member(resource);
  member.id = id;
  return member;
}

}  // namespace

std::optional<Member> find_member(const State& state, std::string_view id) {
  const Resource resource = state.find(key_of(member_kind, id));
  if (!resource.exists()) return std::nullopt;
  return read_member(id, resource);
}

Role role_of(const State& state, std::string_view id) {
  const Resource resource = state.find(key_of(member_kind, id));
  return resource.exists() ? parse_member(resource)->role : Role::disabled;
}

std::string comparable_email(std::string_view email) {
  return boost::algorithm::to_lower_copy(std::string(email), std::locale::classic());
}

std::optional<Member> find_member_by_email(const State& state, std::string_view email) {
  const std::string wanted = comparable_email(email);
  std::optional<Member> found;
  state.each(member_kind, [&](std::string_view key, const Resource& resource) {
    Member member = read_member(id_of(key), resource);
    if (comparable_email(member.email) == wanted) found = std::move(member);
  });
  return found;
}

}  // namespace settled::rules
