#pragma once

#include <filesystem>

namespace settled::ledger {

// Where everything of one deployment is kept.
struct DataFolder {
  std::filesystem::path root;

  std::filesystem::path ledger() const { return root / "ledger"; }
  std::filesystem::path head() const { return root / "head"; }
  std::filesystem::path keys() const { return root / "keys"; }
  std::filesystem::path lockouts() const { return root / "lockouts"; }
  std::filesystem::path projections() const { return root / "projections"; }
};

}  // namespace settled::ledger
