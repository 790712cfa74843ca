#include <gtest/gtest.h>

#include <sstream>

#include "ledger/log/checkpoint.h"
#include "tests/scenarios/deployment.h"

namespace settled::testing {
namespace {

ledger::Hash hash_from_base64(std::string_view text) {
  ledger::Hash hash{};
  ledger::from_base64(text).value().copy(reinterpret_cast<char*>(hash.data()), hash.size());
  return hash;
}

// Trusts only the verifier key that the founding printed.
class Proofs : public ::testing::Test {
 protected:
  json::Value call(std::string_view capability, json::Object arguments) {
    return deployment.call(owner, capability, std::move(arguments));
  }

  ledger::TreeHead open(std::string_view checkpoint) const {
    return ledger::open_checkpoint(checkpoint, json::text(deployment.founded(), "verifierKey"))
        .value();
  }

  // Returns the checkpoint after each event.
  std::vector<ledger::TreeHead> grow() {
    std::vector<ledger::TreeHead> heads;
    for (int i = 0; i < 35; ++i) {
      call("create_key", {{"class", "app"}, {"name", "ci"}});
      heads.push_back(open(json::text(call("get_checkpoint", {}), "checkpoint")));
    }
    deployment.restart();
    return heads;
  }

  Deployment deployment;
  std::string owner{json::text(deployment.founded(), "ownerKey")};
};

TEST_F(Proofs, TheNewestCheckpointExtendsEveryEarlierOne) {
  for (const ledger::TreeHead& kept : grow()) {
    const json::Value answer = call("get_proof", {{"fromSize", kept.size}});
    std::vector<ledger::Hash> proof;
    for (const json::Value& hash : json::items(answer, "consistency")) {
      proof.push_back(hash_from_base64(hash.as_string()));
    }
    EXPECT_TRUE(ledger::verify_consistency(kept, open(json::text(answer, "checkpoint")), proof))
        << "from size " << kept.size;
  }
}

TEST_F(Proofs, EveryEventHasAReceiptForItsEnvelope) {
  const ledger::TreeHead newest = grow().back();
  ASSERT_EQ(newest.size, 37U);
  for (Seq seq = 1; seq <= newest.size; ++seq) {
    const json::Value answer = call("get_proof", {{"seq", seq}});
    const std::string receipt(json::text(answer, "receipt"));
    std::istringstream lines(receipt);
    std::string line;
    std::getline(std::getline(lines, line), line);
    EXPECT_EQ(line, "index " + std::to_string(seq - 1));
    std::vector<ledger::Hash> proof;
    while (std::getline(lines, line) && !line.empty()) proof.push_back(hash_from_base64(line));

    const std::string envelope = ledger::from_base64(json::text(answer, "envelope")).value();
    EXPECT_EQ(open(receipt.substr(receipt.find("\n\n") + 2)), newest);
    EXPECT_TRUE(ledger::verify_inclusion(ledger::leaf_hash(envelope), seq - 1, proof, newest))
        << "event " << seq;
  }
}

}  // namespace
}  // namespace settled::testing
