#include "api/console/lockouts.h"

#include <spdlog/spdlog.h>

#include <fstream>

#include "ledger/log/bytes.h"

namespace settled::api {

Lockouts::Lockouts(std::filesystem::path file) : file_(std::move(file)) {
  std::ifstream in(file_, std::ios::binary);
  ledger::Hash address;
  std::string numbers(2 * sizeof(std::uint64_t), '\0');
  while (in.read(address.data(), address.size()).read(numbers.data(), std::ssize(numbers))) {
    const std::string_view lapse = std::string_view(numbers).substr(sizeof(std::uint64_t));
    failures_[address] = {ledger::load_little<std::uint64_t>(numbers),
                          static_cast<Micros>(ledger::load_little<std::uint64_t>(lapse))};
  }
}

Micros Lockouts::wait(const ledger::Hash& address, const SignInPolicy& policy, Micros now) const {
  const auto found = failures_.find(address);
  if (found == failures_.end() || found->second.count < policy.max_failed_attempts) return 0;
  return std::max(found->second.lapse, now) - now;
}

void Lockouts::count_failure(const ledger::Hash& address, const SignInPolicy& policy, Micros now) {
  std::erase_if(failures_, [&](const auto& entry) { return entry.second.lapse <= now; });
  Failures& failures = failures_[address];
  failures = {failures.count + 1, now + policy.lockout};
  save();
}

void Lockouts::forgive(const ledger::Hash& address) {
  if (failures_.erase(address) > 0) save();
}

void Lockouts::save() const {
  std::string bytes;
  for (const auto& [address, failures] : failures_) {
    ledger::append_little(bytes.append(ledger::bytes_of(address)), failures.count);
    ledger::append_little(bytes, static_cast<std::uint64_t>(failures.lapse));
  }
  const std::filesystem::path draft = file_.string() + ".new";
  std::ofstream out(draft, std::ios::binary);
  out << bytes;
  out.close();
  std::error_code error;
  if (out) std::filesystem::rename(draft, file_, error);
  if (!out || error) spdlog::warn("cannot write {}: a restart would end lockouts", file_.string());
}

}  // namespace settled::api
