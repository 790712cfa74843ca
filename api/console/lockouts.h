#pragma once

#include <cstdint>
#include <filesystem>
#include <map>

#include "api/auth/sign_in_policy.h"
#include "ledger/log/crypto.h"

namespace settled::api {

// The recent wrong passwords for each address, a member's or not. They are kept in a file of their
// own, since strangers must not write to a log that keeps everything, and since counting only
// members' would show who is one. Each entry costs its sender a password hash and lapses with the
// lockout, which bounds their number. One thread.
class Lockouts {
 public:
  explicit Lockouts(std::filesystem::path file);  // A missing file locks nobody out.

  // How long until the next attempt is allowed; 0 if it is now. `address` is a keyed digest.
  Micros wait(const ledger::Hash& address, const SignInPolicy& policy, Micros now) const;

  void count_failure(const ledger::Hash& address, const SignInPolicy& policy, Micros now);
  void forgive(const ledger::Hash& address);

 private:
  struct Failures {
    std::uint64_t count = 0;
    Micros lapse = 0;
  };
  void save() const;

  std::filesystem::path file_;
  std::map<ledger::Hash, Failures> failures_;
};

}  // namespace settled::api
