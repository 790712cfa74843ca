#pragma once

#include <array>
#include <filesystem>
#include <span>
#include <string_view>

#include "ledger/error.h"

// Private keys in memory and on disk. A key's file is its 32 bytes and nothing else.
namespace settled::ledger {

// Cannot be copied, and is wiped when it is destroyed.
class PrivateKey {
 public:
  PrivateKey() = default;
  PrivateKey(const PrivateKey&) = delete;
  PrivateKey& operator=(const PrivateKey&) = delete;
  ~PrivateKey();

  void generate();
  [[nodiscard]] Result<> load(const std::filesystem::path& file);

  std::string_view bytes() const { return {bytes_.data(), bytes_.size()}; }
  std::span<char> buffer() { return bytes_; }

 private:
  std::array<char, 32> bytes_{};
};

// Makes the names in a folder durable.
[[nodiscard]] Result<> sync_folder(const std::filesystem::path& path);

// Makes `folder` (0700) with a new key (0600) under each name, all synced. Its parent must exist
// and it must not. A failure leaves nothing behind.
[[nodiscard]] Result<> create_key_files(const std::filesystem::path& folder,
                                        std::span<const std::string_view> names);

}  // namespace settled::ledger
