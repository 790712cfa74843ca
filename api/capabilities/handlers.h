#pragma once

#include "api/capabilities/capability.h"

// The handler of each row of the table, by the file that holds it.
namespace settled::api {

// read_settings.cpp
rules::Decision<std::string> get_settings(const Call& call, const projections::View& now);

// change_settings.cpp
rules::Decision<std::string> plan_settings(const Call& call, const projections::View& view);
rules::Decision<Decide> apply_settings(Call& call, const projections::View& view);

// proposals.cpp
rules::Decision<std::string> list_proposals(const Call& call, const projections::View& view);
rules::Decision<Decide> decide_proposal(Call& call, const projections::View& view);
rules::Decision<Decide> withdraw_proposal(Call& call, const projections::View& view);

// secrets.cpp
rules::Decision<Decide> set_secret(Call& call, const projections::View& view);
rules::Decision<Decide> reveal_settings(Call& call, const projections::View& view);

// images.cpp
rules::Decision<Decide> upload_branding_image(Call& call, const projections::View& view);
rules::Decision<std::string> get_branding_image(const Call& call, const projections::View& view);

// docs.cpp
rules::Decision<std::string> get_docs(const Call& call, const projections::View& view);

// kinds.cpp
rules::Decision<std::string> get_kind(const Call& call, const projections::View& view);

// history.cpp
rules::Decision<std::string> get_history(const Call& call, const projections::View& view);

// diff_settings.cpp
rules::Decision<std::string> diff_settings(const Call& call, const projections::View& now);

// blame_setting.cpp
rules::Decision<std::string> blame_setting(const Call& call, const projections::View& now);

// plan_revert.cpp
rules::Decision<std::string> plan_revert(const Call& call, const projections::View& now);

// activity.cpp
rules::Decision<std::string> get_activity(const Call& call, const projections::View& now);

// proofs.cpp
rules::Decision<std::string> get_checkpoint(const Call& call, const projections::View& view);
rules::Decision<std::string> get_proof(const Call& call, const projections::View& view);

// keys.cpp
rules::Decision<Decide> create_key(Call& call, const projections::View& view);
rules::Decision<std::string> list_keys(const Call& call, const projections::View& view);
rules::Decision<Decide> revoke_key(Call& call, const projections::View& view);

// invitations.cpp
rules::Decision<Decide> invite_member(Call& call, const projections::View& view);

// tenants.cpp
rules::Decision<Decide> create_tenant(Call& call, const projections::View& view);

}  // namespace settled::api
