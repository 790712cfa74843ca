#include "ledger/log/envelope.h"

#include <algorithm>
#include <cstring>

#include "ledger/log/crypto.h"
#include "ledger/log/envelope_generated.h"

namespace settled::ledger {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

constexpr std::uint8_t format_version = 1;

template <class Ours, class Wire>
constexpr bool same_values = names<Ours>.size() == std::to_underlying(Wire::MAX) + 1U;
static_assert(same_values<EventType, wire::EventType> && same_values<Channel, wire::Channel> &&
              same_values<Role, wire::Role> && same_values<Action, wire::Action> &&
              same_values<CredentialClass, wire::CredentialClass> &&
              same_values<Outcome, wire::Outcome> && same_values<Risk, wire::Risk> &&
              same_values<PartType, wire::PartType> && same_values<Verdict, wire::Verdict> &&
              same_values<SignInStep, wire::SignInStep>);

Offset<flatbuffers::String> optional_string(FlatBufferBuilder& builder, std::string_view text) {
  return text.empty() ? 0 : builder.CreateString(text.data(), text.size());
}

std::string_view view_of(const flatbuffers::String* text) {
  return text == nullptr ? std::string_view() : std::string_view(text->c_str(), text->size());
}

std::string_view view_of(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

using StringList = flatbuffers::Vector<Offset<flatbuffers::String>>;

Offset<StringList> optional_list(FlatBufferBuilder& builder,
                                 const std::vector<std::string_view>& texts) {
  if (texts.empty()) return 0;
  std::vector<Offset<flatbuffers::String>> strings;
  strings.reserve(texts.size());
  for (const std::string_view text : texts)
    strings.push_back(builder.CreateString(text.data(), text.size()));
  return builder.CreateVector(strings);
}

void decode_list(const StringList* stored, std::vector<std::string_view>& texts) {
  texts.clear();
  if (stored == nullptr) return;
  for (const auto* text : *stored) texts.push_back(view_of(text));
}

Offset<wire::Change> encode_change(FlatBufferBuilder& builder, const Change& change) {
  const auto effect_list = optional_list(builder, change.effects);
  const auto key = optional_string(builder, change.key);
  const auto refusal = optional_string(builder, change.refusal);
  return wire::CreateChange(
      builder, key, change.previous, change.config, static_cast<wire::Risk>(change.risk),
      effect_list, static_cast<wire::Action>(change.action),
      static_cast<wire::Outcome>(change.outcome), refusal, change.credential, change.baseline);
}

Offset<flatbuffers::Vector<const wire::Commitment*>> encode_commitments(
    FlatBufferBuilder& builder, const std::vector<Part>& parts) {
  if (parts.empty()) return 0;
  // CreateUninitializedVectorOfStructs would take the struct's odd size for its alignment.
  thread_local std::vector<wire::Commitment> commitments;
  commitments.clear();
  for (const Part& part : parts) {
    const auto hash =
        std::bit_cast<std::array<std::uint8_t, 32>>(sha256({part.salt, part.content}));
    commitments.emplace_back(static_cast<wire::PartType>(part.type), hash);
  }
  return builder.CreateVectorOfStructs(commitments);
}

Offset<wire::Signer> encode_signer(FlatBufferBuilder& builder, const Signer& signer) {
  const auto key = builder.CreateVector(
      reinterpret_cast<const std::uint8_t*>(signer.public_key.data()), signer.public_key.size());
  return wire::CreateSigner(builder, signer.epoch, key);
}

void decode_change(const wire::Change& stored, Change& change) {
  change.key = view_of(stored.key());
  change.action = static_cast<Action>(stored.action());
  change.outcome = static_cast<Outcome>(stored.outcome());
  change.risk = static_cast<Risk>(stored.risk());
  change.config = stored.config();
  change.credential = stored.credential();
  change.previous = stored.previous();
  change.refusal = view_of(stored.refusal());
  change.baseline = stored.baseline();
  decode_list(stored.effects(), change.effects);
}

void decode_control(const wire::Envelope& stored, Event& event) {
  event.control_revision = stored.control_revision();
  event.break_glass = stored.break_glass();
  event.verdict = static_cast<Verdict>(stored.verdict());
  decode_list(stored.approvers(), event.approvers);
  decode_list(stored.issuers(), event.actor.issuers);
  event.hold.reset();
  if (const wire::Hold* hold = stored.hold())
    event.hold = {hold->approvals(), hold->someone_else(), hold->not_before(), hold->expires()};
}

// What folds rely on without looking: known values, and part numbers that lead somewhere.
bool is_well_formed(const Event& event) {
  const auto sound_change = [&](const Change& change) {
    const bool needs_config = change.alters() && change.action != Action::remove;
    return is_known(change.action) && is_known(change.outcome) && is_known(change.risk) &&
           std::max(change.config, change.credential) <= event.parts.size() &&
           needs_config == (change.config != 0) && change.previous < event.seq &&
           change.baseline < event.seq;
  };
  return is_known(event.type) && is_known(event.via) && is_known(event.actor.role) &&
         is_known(event.actor.credential_class) && is_known(event.verdict) &&
         is_known(event.step) && (event.type != EventType::genesis || event.signer) &&
         (event.type == EventType::proposal) == event.hold.has_value() &&
         std::ranges::all_of(event.changes, sound_change) &&
         std::ranges::all_of(event.parts, [](const Part& part) { return is_known(part.type); });
}

}  // namespace

std::string_view encode_envelope(const Event& event) {
  static thread_local FlatBufferBuilder builder;
  static thread_local std::vector<Offset<wire::Change>> changes;
  builder.Clear();
  changes.clear();

  const auto parts = encode_commitments(builder, event.parts);
  for (const Change& change : event.changes) changes.push_back(encode_change(builder, change));
  const auto change_list = changes.empty() ? 0 : builder.CreateVector(changes);
  const auto signer = event.signer ? encode_signer(builder, *event.signer) : 0;
  const Actor& actor = event.actor;
  const auto member = optional_string(builder, actor.member);
  const auto credential = optional_string(builder, actor.credential);
  const auto approvers = optional_list(builder, event.approvers);
  const auto issuers = optional_list(builder, actor.issuers);
  const auto hold = event.hold
                        ? wire::CreateHold(builder, event.hold->approvals, event.hold->someone_else,
                                           event.hold->not_before, event.hold->expires)
                        : 0;
  builder.Finish(wire::CreateEnvelope(
      builder, format_version, event.tenant, event.seq, event.time, event.request, member,
      credential, static_cast<wire::Role>(actor.role),
      static_cast<wire::CredentialClass>(actor.credential_class), change_list, parts,
      static_cast<wire::Channel>(event.via), event.has_reason, event.has_ticket,
      static_cast<wire::EventType>(event.type), event.clock, event.cause,
      actor.foreign_tenant.value_or(system_tenant), signer, event.control_revision, approvers,
      event.break_glass, hold, static_cast<wire::Verdict>(event.verdict), issuers,
      static_cast<wire::SignInStep>(event.step)));
  return view_of(builder.GetBufferPointer(), builder.GetSize());
}

// Flattened, since the verifier is dozens of tiny calls for each event of a replay.
[[gnu::flatten]] Result<> decode_envelope(std::string_view bytes, Event& event) {
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  if (!wire::VerifyEnvelopeBuffer(verifier)) return fail("its envelope is malformed");
  const wire::Envelope& stored = *wire::GetEnvelope(bytes.data());
  if (stored.version() != format_version) {
    return fail("it has format {}, and this release reads format {}", stored.version(),
                format_version);
  }

  event.type = static_cast<EventType>(stored.type());
  event.tenant = stored.tenant();
  event.seq = stored.seq();
  event.time = stored.time();
  event.clock = stored.clock();
  event.cause = stored.cause();
  event.request = stored.request();
  event.via = static_cast<Channel>(stored.via());
  event.actor = {.member = view_of(stored.member()),
                 .credential = view_of(stored.credential()),
                 .role = static_cast<Role>(stored.role()),
                 .credential_class = static_cast<CredentialClass>(stored.credential_class())};
  if (stored.actor_tenant() != system_tenant) event.actor.foreign_tenant = stored.actor_tenant();
  event.has_reason = stored.has_reason();
  event.has_ticket = stored.has_ticket();

  event.step = static_cast<SignInStep>(stored.step());
  decode_control(stored, event);

  event.signer.reset();
  if (const auto* signer = stored.signer(); signer != nullptr && signer->public_key() != nullptr) {
    event.signer = {
        .epoch = signer->epoch(),
        .public_key = view_of(signer->public_key()->data(), signer->public_key()->size())};
  }
  event.changes.resize(flatbuffers::VectorLength(stored.changes()));
  for (unsigned i = 0; i < event.changes.size(); ++i) {
    decode_change(*stored.changes()->Get(i), event.changes[i]);
  }
  event.parts.resize(flatbuffers::VectorLength(stored.parts()));
  for (unsigned i = 0; i < event.parts.size(); ++i) {
    const wire::Commitment& part = *stored.parts()->Get(i);
    event.parts[i] = {.type = static_cast<PartType>(part.type()),
                      .commitment = view_of(part.hash()->data(), part.hash()->size())};
  }
  if (!is_well_formed(event))
    return fail("its envelope holds values that this release never writes");
  return {};
}

}  // namespace settled::ledger
