#include "ledger/log/record.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ledger/log/keyring.h"
#include "tests/support/scratch_ledger.h"

namespace settled::ledger {
namespace {

// Event 32, so that it has stored tree nodes as well as every field of an envelope.
Record record_with_everything() {
  Frontier tree;
  while (tree.size() < 31) tree.append(leaf_hash("earlier"));
  Event event{.type = EventType::proposal,
              .tenant = 7,
              .seq = 32,
              .time = 2000,
              .clock = 1000,
              .cause = 3,
              .request = 0xfeed,
              .via = Channel::mcp,
              .actor = {.foreign_tenant = 9,
                        .member = "m-alice",
                        .credential = "k-laptop",
                        .role = Role::admin,
                        .credential_class = CredentialClass::app,
                        .issuers = {"m-bob"}},
              .has_reason = true,
              .has_ticket = true,
              .signer = Signer{.epoch = 5, .public_key = "public"},
              .control_revision = 6,
              .approvers = {"m-bob", "m-cy"},
              .break_glass = true,
              .hold = Hold{2, true, 3000, 4000},
              .verdict = Verdict::dispute,
              .step = SignInStep::failed};
  event.changes.push_back({.key = "note/a",
                           .action = Action::create,
                           .risk = Risk::critical,
                           .config = event.add_part(PartType::config, "{}"),
                           .credential = event.add_part(PartType::credential, "digest"),
                           .previous = 4,
                           .baseline = 2,
                           .effects = {"first", "second"}});
  event.changes.push_back({.action = Action::set, .outcome = Outcome::failed, .refusal = "NO"});
  const std::string wrapped_key(wrapped_key_size, 'w');
  event.parts.push_back({.type = PartType::secret, .content = "x", .wrapped_key = wrapped_key});
  event.add_part(PartType::note, "");
  return Record::make(event, 40, tree);
}

TEST(Record, ReadsBackEveryField) {
  Record record;
  testing::must(record.load(record_with_everything().bytes()));
  const Event& event = record.event();
  EXPECT_EQ(record.position(), 40);
  EXPECT_EQ(record.tag(), tag_of(leaf_hash(record.envelope())));
  EXPECT_EQ(std::tie(event.type, event.tenant, event.seq, event.time, event.clock, event.cause),
            std::tuple(EventType::proposal, 7U, 32U, 2000, 1000, 3U));
  EXPECT_EQ(std::tie(event.request, event.via, event.has_reason, event.has_ticket),
            std::tuple(0xfeedU, Channel::mcp, true, true));
  EXPECT_THAT(event.actor,
              ::testing::FieldsAre(9U, "m-alice", "k-laptop", Role::admin, CredentialClass::app,
                                   ::testing::ElementsAre("m-bob")));
  EXPECT_EQ(std::tie(event.control_revision, event.break_glass, event.verdict, event.step),
            std::tuple(6U, true, Verdict::dispute, SignInStep::failed));
  EXPECT_THAT(event.approvers, ::testing::ElementsAre("m-bob", "m-cy"));
  EXPECT_THAT(event.hold.value(), ::testing::FieldsAre(2, true, 3000, 4000));
  EXPECT_THAT(event.signer.value(), ::testing::FieldsAre(5U, "public"));
  ASSERT_EQ(event.changes.size(), 2);
  EXPECT_THAT(event.changes[0],
              ::testing::FieldsAre("note/a", Action::create, Outcome::applied, Risk::critical, 1, 2,
                                   4U, 2U, ::testing::ElementsAre("first", "second"), ""));
  EXPECT_THAT(event.changes[1], ::testing::FieldsAre("", Action::set, Outcome::failed, Risk::low, 0,
                                                     0, 0U, 0U, ::testing::IsEmpty(), "NO"));
  ASSERT_EQ(event.parts.size(), 4);
  EXPECT_EQ(event.content(PartType::credential), "digest");
  for (const Part& part : event.parts) {
    EXPECT_EQ(part.commitment, bytes_of(sha256({part.salt, part.content})));
  }
}

TEST(Record, KeepsNothingOfTheEventLoadedBefore) {
  Event plain = testing::set_event(7, "note/b", "{}");
  plain.seq = 1;
  Frontier tree;
  Record record = record_with_everything();
  testing::must(record.load(Record::make(plain, 1, tree).bytes()));
  EXPECT_FALSE(record.event().signer);
  EXPECT_FALSE(record.event().actor.foreign_tenant);
  EXPECT_EQ(record.event().parts.size(), 1);
  ASSERT_EQ(record.event().changes.size(), 1);
  EXPECT_TRUE(record.event().changes[0].effects.empty());
}

TEST(Record, SaltsEqualPartsApart) {
  const Record first = record_with_everything();
  const Record second = record_with_everything();
  EXPECT_NE(first.event().parts[0].commitment, second.event().parts[0].commitment);
}

TEST(Record, StoresASealedPartThatOpensAgain) {
  testing::ScratchLedger ledger;
  const Keyring keys = testing::must(Keyring::create(ledger.folder().keys()));
  const Sealed sealed = keys.seal("hunter2", "note/a");
  Event event = testing::genesis_event(7);
  event.parts.push_back(
      {.type = PartType::secret, .content = sealed.ciphertext, .wrapped_key = sealed.wrapped_key});
  ledger.append(event);

  const Record record = testing::must(ledger.log().read(7, 1));
  const Part& part = record.event().parts.back();
  const Sealed stored{std::string(part.content), std::string(part.wrapped_key)};
  EXPECT_EQ(testing::must(keys.unseal(stored, "note/a")), "hunter2");
  EXPECT_FALSE(record.bytes().contains("hunter2"));
}

TEST(Record, RefusesEveryTruncationAndAnyAddition) {
  const std::string bytes(record_with_everything().bytes());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(Record().load(bytes.substr(0, size))) << size;
  }
  EXPECT_EQ(testing::error_of(Record().load(bytes + 'x')), "it has 1 bytes after its last part");
}

TEST(Record, RefusesEveryTruncationOfItsEnvelopeAlone) {
  const std::string bytes(record_with_everything().bytes());
  for (char size = 0; size < 127; ++size) {
    std::string shortened = bytes;
    shortened.replace(12, 4, {size, 0, 0, 0});
    EXPECT_EQ(testing::error_of(Record().load(shortened)), "its envelope is malformed");
  }
}

TEST(Record, RefusesOrBetraysEveryFlippedBitOfItsEnvelope) {
  const Record original = record_with_everything();
  const std::size_t start = original.bytes().find(original.envelope());
  for (std::size_t bit = 0; bit < original.envelope().size() * 8; ++bit) {
    std::string bytes(original.bytes());
    char& byte = bytes[start + bit / 8];
    byte = static_cast<char>(byte ^ (1 << (bit % 8)));
    Record record;
    EXPECT_TRUE(!record.load(bytes) || record.tag() != tag_of(leaf_hash(record.envelope()))) << bit;
  }
}

}  // namespace
}  // namespace settled::ledger
