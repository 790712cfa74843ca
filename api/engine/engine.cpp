#include "api/engine/engine.h"

#include <spdlog/spdlog.h>

#include <future>

#include "replay/rebuild.h"

namespace settled::api {
namespace {

class BlockingCommand final : public Command {
 public:
  BlockingCommand(const std::function<void(Group&)>& decide, std::promise<Result<>> done)
      : decide_(decide), done_(std::move(done)) {}

  void decide(Group& group) override { decide_(group); }
  void finish(Durability durability) override {
    done_.set_value(durability == Durability::synced ? Result<>()
                                                     : fail("the log cannot be written"));
  }

 private:
  const std::function<void(Group&)>& decide_;
  std::promise<Result<>> done_;
};

}  // namespace

Result<ledger::Keyring> open_keys_of(const ledger::Log& log, const ledger::DataFolder& folder) {
  auto keys = ledger::Keyring::open(folder.keys());
  SETTLED_TRY(keys);
  const auto genesis = log.read(system_tenant, 1);
  SETTLED_TRY(genesis);
  const auto& signer = genesis->event().signer;
  if (signer && signer->public_key == keys->public_key()) return keys;
  return fail("the keys in {} are not those of this ledger", folder.keys().string());
}

Result<std::unique_ptr<Engine>> Engine::start(const ledger::DataFolder& folder, Start how) {
  const bool creating = how == Start::create;
  auto log = ledger::Log::open(folder,
                               creating ? ledger::Log::Access::create : ledger::Log::Access::write);
  SETTLED_TRY(log);
  auto keys = creating ? ledger::Keyring::create(folder.keys()) : open_keys_of(*log, folder);
  SETTLED_TRY(keys);
  if (!creating && !log->has_head()) {
    spdlog::warn(
        "{} is missing, so a loss of the newest events would not show; compare a kept "
        "checkpoint with `settled verify --checkpoint`",
        folder.head().string());
  }
  auto sequencer = ledger::Sequencer::resume(*log);
  SETTLED_TRY(sequencer);
  auto store = replay::open_projections(
      folder, *log, [](const Error& cause) { spdlog::warn("rebuilding: {}", cause.message); },
      [](std::uint64_t done, std::uint64_t total) {
        spdlog::info("folded {} of {} events", done, total);
      });
  SETTLED_TRY(store);
  return std::unique_ptr<Engine>(
      new Engine(std::move(*keys), std::move(*log), std::move(*store), std::move(*sequencer)));
}

Engine::Engine(ledger::Keyring keys, ledger::Log log, projections::Store store,
               ledger::Sequencer sequencer)
    : keys_(std::move(keys)),
      log_(std::move(log)),
      store_(std::move(store)),
      sequencer_(std::move(sequencer)),
      thread_(&Engine::loop, this) {}

Engine::~Engine() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  arrived_.notify_one();
  thread_.join();
}

void Engine::submit(std::unique_ptr<Command> command) {
  {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(command));
    has_work_ = true;
  }
  arrived_.notify_one();
}

Result<> Engine::run(const std::function<void(Group&)>& decide) {
  std::promise<Result<>> done;
  auto result = done.get_future();
  submit(std::make_unique<BlockingCommand>(decide, std::move(done)));
  return result.get();
}

void Engine::loop() {
  for (std::vector<std::unique_ptr<Command>> waiting;; waiting.clear()) {
    {
      std::unique_lock lock(mutex_);
      arrived_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
      if (queue_.empty()) return;
      std::swap(waiting, queue_);
      has_work_ = false;
    }
    for (Commands rest = waiting; !rest.empty();) rest = rest.subspan(commit_group(rest));

    // A lone caller that sends one change after another is back sooner than a sleeping core wakes.
    const auto sleep_at = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (waiting.size() == 1 && !has_work_ && std::chrono::steady_clock::now() < sleep_at)
      std::this_thread::yield();
  }
}

std::size_t Engine::commit_group(Commands waiting) {
  constexpr std::size_t max_group_bytes = 4 << 20;
  if (!takes_writes_) {
    waiting.front()->finish(Durability::not_decided);
    return 1;
  }
  Group group(log_, store_, sequencer_, clock_, keys_);
  std::size_t taken = 0;
  while (taken < waiting.size() && group.bytes() < max_group_bytes) waiting[taken++]->decide(group);

  // A command that appended nothing may still have seen what another did, so all share one fate.
  Durability durability = Durability::synced;
  if (!group.records().empty()) {
    if (const Result<> appended = log_.append(group.records()); !appended) {
      durability = Durability::unknown;
      stop_writes(appended.error());
    } else if (const Result<> folded = store_.fold(group.records()); !folded) {
      stop_writes(folded.error());
    }
  }
  for (const auto& command : waiting.first(taken)) command->finish(durability);
  if (!group.records().empty()) commits_.raise();
  return taken;
}

void Engine::stop_writes(const Error& cause) {
  takes_writes_ = false;
  spdlog::error("read-only until restarted: {}", cause.message);
}

}  // namespace settled::api
