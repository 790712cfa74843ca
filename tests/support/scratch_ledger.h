#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "ledger/log/log.h"
#include "ledger/log/sequencer.h"
#include "tests/support/files.h"

namespace settled::testing {

// The value of a step that is not under test. Its failure fails the test.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "no error" : result.error().message;
}

inline ledger::Event genesis_event(TenantId tenant, std::string_view public_key = "public key") {
  ledger::Event event{.type = EventType::genesis,
                      .tenant = tenant,
                      .signer = ledger::Signer{.epoch = 1, .public_key = public_key}};
  event.add_part(PartType::body, R"({"name":"acme"})");
  return event;
}

inline ledger::Event set_event(TenantId tenant, std::string_view key, std::string_view config) {
  ledger::Event event{.tenant = tenant, .actor = {.member = "m-alice"}};
  event.changes.push_back({.key = key, .config = event.add_part(PartType::config, config)});
  return event;
}

// A real log in a scratch folder, open for writing until close().
class ScratchLedger {
 public:
  ScratchLedger() { open(ledger::Log::Access::create); }

  void open(ledger::Log::Access access = ledger::Log::Access::write) {
    log_.emplace(must(ledger::Log::open(folder_, access)));
    sequencer_ = must(ledger::Sequencer::resume(*log_));
  }
  void close() { log_.reset(); }

  ledger::Record append(ledger::Event event) {
    ledger::Record record = sequencer_.next(std::move(event));
    must(log_->append({&record, 1}));
    return record;
  }

  // Appends, as one group, until the tenant has `size` events. Event N sets `note/N`.
  void grow(TenantId tenant, Seq size) {
    std::vector<ledger::Record> group;
    for (Seq seq = sequencer_.size(tenant) + 1; seq <= size; ++seq) {
      const std::string key = fmt::format("note/{}", seq);
      const std::string config = fmt::format(R"({{"value":{}}})", seq);
      group.push_back(
          sequencer_.next(seq == 1 ? genesis_event(tenant) : set_event(tenant, key, config)));
    }
    must(log_->append(group));
  }

  const ledger::DataFolder& folder() const { return folder_; }
  const ledger::Log& log() const { return *log_; }
  ledger::Sequencer& sequencer() { return sequencer_; }

 private:
  ScratchFolder scratch_;
  ledger::DataFolder folder_{scratch_.path()};
  std::optional<ledger::Log> log_;
  ledger::Sequencer sequencer_;
};

// Makes `to` a copy of the file or folder `from`.
inline void replace_with_copy(const std::filesystem::path& to, const std::filesystem::path& from) {
  std::filesystem::remove_all(to);
  std::filesystem::copy(from, to, std::filesystem::copy_options::recursive);
}

}  // namespace settled::testing
