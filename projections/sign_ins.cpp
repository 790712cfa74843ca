#include "projections/sign_ins.h"

#include "ledger/json/parse.h"
#include "ledger/json/write.h"
#include "ledger/log/bytes.h"
#include "ledger/rules/catalog.h"

namespace settled::projections {
namespace {

// A row that begins with the seq of its event.
std::string stamped(const ledger::Event& event, std::string_view rest = "") {
  std::string row;
  ledger::append_little(row, event.seq);
  return row.append(rest);
}

json::Value json_after_stamp(const Row& row) {
  return json::parse_trusted(std::string_view(*row).substr(sizeof(Seq)));
}

std::string milestone_name(Milestone milestone, std::string_view member) {
  return std::string(1, std::to_underlying(milestone)).append(member);
}

void put_milestone(const ledger::Event& event, Milestone milestone, std::string_view member,
                   RowWriter& rows) {
  rows.put(RowKey(event.tenant, Table::milestone, milestone_name(milestone, member)),
           stamped(event));
}

// A session's row is the seq, the time, the digest and the member.
std::string session_row(const ledger::Event& event) {
  std::string row = stamped(event);
  ledger::append_little(row, static_cast<std::uint64_t>(event.time));
  return row.append(event.content(PartType::credential)).append(event.actor.member);
}

Session read_session(std::string_view id, std::string_view row) {
  constexpr std::size_t digest_at = sizeof(Seq) + sizeof(Micros);
  Session session{
      .id = std::string(id),
      .member = std::string(row.substr(digest_at + sizeof(ledger::Hash))),
      .seq = ledger::load_little<Seq>(row),
      .began = static_cast<Micros>(ledger::load_little<std::uint64_t>(row.substr(sizeof(Seq))))};
  row.copy(session.digest.data(), session.digest.size(), digest_at);
  return session;
}

void fold_member_change(const ledger::Event& event, const ledger::Change& change, RowWriter& rows) {
  const std::string_view member = rules::id_of(change.key);
  const auto theirs = [&](Table table) { return RowKey(event.tenant, table, member); };
  if (change.credential != 0) {
    const std::string_view part = event.content(change.credential);
    rows.put(theirs(Table::invitation), stamped(event, part));
    rows.put(RowKey(event.tenant, Table::invitee, json::text(json::parse_trusted(part), "digest")),
             std::string(member));
  }
  if (!change.alters()) return;
  if (event.actor.member == member) put_milestone(event, Milestone::own_change, member, rows);

  const bool deleted = change.action == Action::remove;
  if (deleted || json::text(json::parse_trusted(event.content(change.config)), "role") ==
                     name_of(Role::disabled)) {
    put_milestone(event, Milestone::shut_out, member, rows);
    rows.erase(theirs(Table::invitation));
  }
  if (!deleted) return;
  put_milestone(event, Milestone::deletion, member, rows);
  rows.erase(theirs(Table::password));
  rows.erase(theirs(Table::failures));
}

void fold_step(const ledger::Event& event, RowWriter& rows) {
  const auto actors = [&](Table table) { return RowKey(event.tenant, table, event.actor.member); };
  const RowKey session(event.tenant, Table::session, event.actor.credential);
  switch (event.step) {
    case SignInStep::password_set:
      rows.put(actors(Table::password), stamped(event, event.content(PartType::credential)));
      rows.erase(actors(Table::invitation));
      return put_milestone(event, Milestone::own_change, event.actor.member, rows);
    case SignInStep::signed_in:
      rows.erase(actors(Table::failures));
      return rows.put(session, session_row(event));
    case SignInStep::failed:
      return rows.put(RowKey(event.tenant, Table::failures, rules::id_of(event.changes.at(0).key)),
                      std::string(event.content(PartType::body)));
    case SignInStep::signed_out:
    case SignInStep::timed_out:
      return rows.erase(session);
    case SignInStep::none:
    case SignInStep::invited:
      return;
  }
}

}  // namespace

void fold_sign_ins(const ledger::Event& event, RowWriter& rows) {
  if (event.type == EventType::sign_in) fold_step(event, rows);
  for (const ledger::Change& change : event.changes) {
    if (change.key.starts_with(rules::member_kind) &&
        rules::kind_of(change.key) == rules::member_kind) {
      fold_member_change(event, change, rows);
    }
  }
}

std::string invitation_part(const Invitation& invitation) {
  return json::canonical(
      json::Object{{"digest", ledger::to_hex(ledger::bytes_of(invitation.digest))},
                   {"expires", invitation.expires},
                   {"issuers", json::Array(invitation.issuers.begin(), invitation.issuers.end())}});
}

std::optional<Invitation> find_invitation(const View& view, const ledger::Hash& digest) {
  const std::string hex = ledger::to_hex(ledger::bytes_of(digest));
  const Row member = view.row(Table::invitee, hex);
  const Row row = member ? view.row(Table::invitation, *member) : nullptr;
  if (!row) return std::nullopt;
  const json::Value newest = json_after_stamp(row);
  if (json::text(newest, "digest") != hex) return std::nullopt;
  return Invitation{.digest = digest,
                    .expires = newest.at("expires").to_number<Micros>(),
                    .issuers = json::texts(newest, "issuers"),
                    .member = *member,
                    .seq = ledger::load_little<Seq>(*row)};
}

std::string password_part(const Password& password) {
  return json::canonical(
      json::Object{{"issuers", json::Array(password.issuers.begin(), password.issuers.end())},
                   {"scrypt", password.scrypt}});
}

std::optional<Password> find_password(const View& view, std::string_view member) {
  const Row row = view.row(Table::password, member);
  if (!row) return std::nullopt;
  const json::Value stored = json_after_stamp(row);
  return Password{.scrypt = stored.at("scrypt"),
                  .issuers = json::texts(stored, "issuers"),
                  .seq = ledger::load_little<Seq>(*row)};
}

std::optional<Session> find_session(const View& view, std::string_view id) {
  const Row row = view.row(Table::session, id);
  if (!row) return std::nullopt;
  return read_session(id, *row);
}

std::vector<Session> list_sessions(const View& view) {
  std::vector<Session> sessions;
  view.scan_rows(Table::session, "", "", [&](std::string_view id, const Row& row) {
    sessions.push_back(read_session(id, *row));
    return true;
  });
  return sessions;
}

Seq last_milestone(const View& view, Milestone milestone, std::string_view member) {
  const Row row = view.row(Table::milestone, milestone_name(milestone, member));
  return row ? ledger::load_little<Seq>(*row) : 0;
}

std::string failures_part(unsigned count) {
  return json::canonical(json::Object{{"failures", std::int64_t{count}}});
}

unsigned recorded_failures(const View& view, std::string_view member) {
  const Row row = view.row(Table::failures, member);
  return row ? json::parse_trusted(*row).at("failures").to_number<unsigned>() : 0;
}

}  // namespace settled::projections
