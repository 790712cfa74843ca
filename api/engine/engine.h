#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "api/engine/commit_signal.h"
#include "api/engine/group.h"
#include "ledger/log/keyring.h"
#include "projections/store/store.h"

namespace settled::api {

enum class Durability : std::uint8_t {
  synced,       // Whatever it appended is durable and readable.
  unknown,      // The write failed, and may or may not show after a restart.
  not_decided,  // The engine takes no writes; nothing was tried.
};

// Work for the commit loop. Both steps run on its thread, and must never wait for anything.
class Command {
 public:
  virtual ~Command() = default;
  virtual void decide(Group& group) = 0;
  virtual void finish(Durability durability) = 0;  // Only now may anything be told to anyone.
};

// Refuses another deployment's keys, whose checkpoints would verify for nobody.
Result<ledger::Keyring> open_keys_of(const ledger::Log& log, const ledger::DataFolder& folder);

// An open data folder and its commit loop: one thread that decides all waiting commands, appends
// their events in one synced write, folds them, and only then lets the commands answer.
class Engine {
 public:
  enum class Start : std::uint8_t { create, open };

  static Result<std::unique_ptr<Engine>> start(const ledger::DataFolder& folder, Start how);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();  // Finishes the commands that are waiting.

  // The tenant with at least every write that has been answered. From any thread.
  projections::View view(TenantId tenant) const {
    return {log_, store_, tenant, store_.folded(tenant).seq, &keys_};
  }

  void submit(std::unique_ptr<Command> command);  // From any thread.

  // Submits `decide` and waits until it is durable, for callers that have nothing else to do.
  Result<> run(const std::function<void(Group&)>& decide);

  const ledger::Keyring& keys() const { return keys_; }
  bool takes_writes() const { return takes_writes_; }
  CommitSignal& commits() { return commits_; }

 private:
  using Commands = std::span<const std::unique_ptr<Command>>;

  Engine(ledger::Keyring keys, ledger::Log log, projections::Store store,
         ledger::Sequencer sequencer);
  void loop();
  std::size_t commit_group(Commands waiting);  // Returns how many it took.
  void stop_writes(const Error& cause);

  ledger::Keyring keys_;
  ledger::Log log_;
  projections::Store store_;
  ledger::Sequencer sequencer_;
  EventClock clock_;
  std::atomic<bool> takes_writes_ = true;
  CommitSignal commits_;

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<std::unique_ptr<Command>> queue_;
  std::atomic<bool> has_work_ = false;  // Lets the loop watch the queue without its lock.
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace settled::api
