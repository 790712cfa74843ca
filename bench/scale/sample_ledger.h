#pragma once

#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <string_view>

#include "api/capabilities/service.h"
#include "ledger/text_map.h"

namespace settled::bench {

enum class Mix : std::uint8_t {
  few_keys,   // Updates of 1,000 keys, among stopped batches, proposals and changes of members.
  many_keys,  // Each event creates a key.
};

// A real engine and service, with a history that was appended without being planned.
class SampleLedger {
 public:
  static constexpr std::size_t key_count = 1000;
  static std::string nth_key(std::size_t n);

  SampleLedger(const std::filesystem::path& folder, Mix mix, Seq size);

  Seq size() const { return size_; }
  std::string time_of(Seq seq) const;

  // `who` is owner, agent, or narrow, whose key reaches `service/small/` only. A refusal ends the
  // process.
  std::string call(std::string_view who, std::string_view capability, json::Value arguments);

  void restart();

 private:
  void start(api::Engine::Start how);
  void set_up();
  void apply(std::string_view who, std::string_view batch);  // Of new configs, by key.
  api::Answer send(std::string_view who, std::string_view capability, json::Value arguments);

  void append_mixed(api::Group& group);
  void append_proposal(api::Group& group, Verdict verdict);
  void append_set(api::Group& group, std::string_view member, Channel via, Risk risk,
                  const std::string& key, std::string_view config = "");

  ledger::DataFolder folder_;
  Seq size_;
  std::unique_ptr<api::Engine> engine_;
  std::unique_ptr<api::Service> service_;
  TenantId tenant_ = 0;
  TextMap<std::string> keys_;
  TextMap<Seq> revisions_;
  std::shared_ptr<const ledger::Record> proposal_;  // A real one, of which the others are copies.
  std::mt19937_64 random_{size_};
};

}  // namespace settled::bench
