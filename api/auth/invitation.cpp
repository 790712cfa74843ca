#include "api/auth/invitation.h"

#include <fmt/core.h>

#include "api/auth/access_key.h"
#include "ledger/rules/catalog.h"
#include "projections/sign_ins.h"

namespace settled::api {

IssuedInvitation::IssuedInvitation(TenantId tenant, std::string_view member, Micros expires,
                                   std::vector<std::string> issuers)
    : member_key_(rules::key_of(rules::member_kind, member)),
      token_(new_token(invitation_prefix, tenant)),
      part_(projections::invitation_part({.digest = ledger::sha256({token_}),
                                          .expires = expires,
                                          .issuers = std::move(issuers)})) {}

std::string IssuedInvitation::url(std::string_view public_url) const {
  return fmt::format("{}/#/invitation/{}", public_url, token_);
}

void IssuedInvitation::attach(ledger::Event& event) const {
  for (ledger::Change& change : event.changes) {
    if (change.key == member_key_) change.credential = event.add_part(PartType::credential, part_);
  }
}

}  // namespace settled::api
