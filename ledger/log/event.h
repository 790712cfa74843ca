#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/names.h"

namespace settled {

using TenantId = std::uint32_t;
using Seq = std::uint64_t;       // An event's place in its tenant's history: gapless, from 1.
using Position = std::uint64_t;  // Its place among all tenants' events: gapless, from 1.
using Micros = std::int64_t;     // Since 1970, UTC.

// Holds what spans tenants. No credential belongs to it.
inline constexpr TenantId system_tenant = 0;

// The values of these enums are stored: envelope.fbs has the same, and only ever gains more.
enum class EventType : std::uint8_t {
  batch,
  genesis,
  recovery,
  reveal,
  intent,
  outcome,
  proposal,
  decision,
  sign_in,
  delivery
};
enum class Channel : std::uint8_t { rest, mcp, cli, console, server };
enum class Role : std::uint8_t { disabled, member, editor, developer, admin, owner, auditor };
enum class CredentialClass : std::uint8_t { agent, person, app };
enum class Action : std::uint8_t { update, create, remove, unchanged, act, set, reveal };
enum class Outcome : std::uint8_t { applied, failed, skipped, intended };
enum class Risk : std::uint8_t { low, high, critical };
enum class Verdict : std::uint8_t {
  none,
  approve,
  reject,
  withdraw,
  expire,
  stale,
  accept,
  dispute
};
enum class SignInStep : std::uint8_t {
  none,
  invited,
  password_set,
  signed_in,
  failed,
  signed_out,
  timed_out
};
enum class PartType : std::uint8_t {
  config,
  note,
  personal,
  idempotency,
  credential,
  secret,
  file,
  body
};

template <>
inline constexpr auto names<EventType> =
    words("batch", "genesis", "recovery", "reveal", "intent", "outcome", "proposal", "decision",
          "sign-in", "delivery");
template <>
inline constexpr auto names<Channel> = words("rest", "mcp", "cli", "console", "server");
template <>
inline constexpr auto names<Role> =
    words("disabled", "member", "editor", "developer", "admin", "owner", "auditor");
template <>
inline constexpr auto names<CredentialClass> = words("agent", "person", "app");
template <>
inline constexpr auto names<Action> =
    words("update", "create", "delete", "unchanged", "act", "set", "reveal");
template <>
inline constexpr auto names<Outcome> = words("applied", "failed", "skipped", "intended");
template <>
inline constexpr auto names<Risk> = words("low", "high", "critical");
template <>
inline constexpr auto names<Verdict> =
    words("none", "approve", "reject", "withdraw", "expire", "stale", "accept", "dispute");
template <>
inline constexpr auto names<SignInStep> =
    words("none", "invited", "password-set", "signed-in", "failed", "signed-out", "timed-out");
template <>
inline constexpr auto names<PartType> =
    words("config", "note", "personal", "idempotency", "credential", "secret", "file", "body");

}  // namespace settled

// An event is a view: its text belongs to whoever is appending it, or to the Record it came from.
namespace settled::ledger {

// One erasable thing.
struct Part {
  PartType type = PartType::config;
  std::string_view content;
  std::string_view wrapped_key;  // Of a secret part only.
  // The log fills in the rest.
  std::string_view salt;
  std::string_view commitment;
  bool erased = false;
};

using PartNumber = std::uint16_t;  // Counted from 1; 0 is none.

struct Change {
  std::string_view key;  // Empty where the id was malformed or looked like a secret.
  Action action = Action::update;
  Outcome outcome = Outcome::applied;
  Risk risk = Risk::low;
  PartNumber config = 0;
  PartNumber credential = 0;
  Seq previous = 0;
  Seq baseline = 0;
  std::vector<std::string_view> effects;
  std::string_view refusal;

  // Whether the resource is different afterwards.
  bool alters() const {
    return outcome == Outcome::applied &&
           (action == Action::update || action == Action::create || action == Action::remove);
  }
};

// With no member, the operator, acting on the data folder, or the server itself.
struct Actor {
  std::optional<TenantId> foreign_tenant;
  std::string_view member;
  std::string_view credential;
  Role role = Role::disabled;
  CredentialClass credential_class = CredentialClass::person;
  std::vector<std::string_view> issuers;  // Only in a decision, a proposal or a break-glass apply.
};

// What a proposal waits for.
struct Hold {
  std::uint8_t approvals = 0;
  bool someone_else = false;
  Micros not_before = 0;
  Micros expires = 0;
};

struct Signer {
  std::uint64_t epoch = 0;
  std::string_view public_key;
};

struct Event {
  EventType type = EventType::batch;
  TenantId tenant = 0;
  Seq seq = 0;
  Micros time = 0;
  Micros clock = 0;  // As read, where `time` had to differ from it; else 0.
  Seq cause = 0;
  std::uint64_t request = 0;
  Channel via = Channel::rest;
  Actor actor;
  bool has_reason = false;
  bool has_ticket = false;
  std::optional<Signer> signer;
  Seq control_revision = 0;
  std::vector<std::string_view> approvers;
  bool break_glass = false;
  std::optional<Hold> hold;
  Verdict verdict = Verdict::none;
  SignInStep step = SignInStep::none;
  std::vector<Change> changes;
  std::vector<Part> parts;

  PartNumber add_part(PartType part_type, std::string_view content);
  void add_secret(std::string_view ciphertext, std::string_view wrapped_key);
  std::string_view content(PartNumber part) const { return parts.at(part - 1).content; }
  std::string_view content(PartType part_type) const;  // Of the first such part, else empty.

  bool stopped() const;  // Whether a change failed.
  Risk risk() const;     // The highest of its changes.
};

// Names one tenant's log in one epoch, in checkpoints and verifier keys.
std::string origin(TenantId tenant, std::uint64_t epoch);

}  // namespace settled::ledger
