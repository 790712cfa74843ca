#pragma once

#include "projections/store/store.h"

namespace settled::projections {

inline Result<Store> open_store(const std::filesystem::path& folder,
                                const Store::Options& options) {
  auto disk = Disk::open(folder, Disk::Access::write, options.layout);
  SETTLED_TRY(disk);
  return Store::open(std::move(*disk), options);
}

}  // namespace settled::projections
