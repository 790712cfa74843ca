#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "ledger/text_map.h"

namespace settled {

// Remembers what a pure function made of a text. Keyed by the whole text, so an entry can never
// be stale or belong to someone else. Forgets everything when it is full. One thread.
template <class T>
class Memo {
 public:
  template <class Make>
  std::shared_ptr<const T> get(std::string_view text, const Make& make) {
    if (const auto found = made_.find(text); found != made_.end()) return found->second;
    if (bytes_ > max_bytes) {
      made_.clear();
      bytes_ = 0;
    }
    bytes_ += text.size();
    return made_.emplace(text, make(text)).first->second;
  }

 private:
  static constexpr std::size_t max_bytes = 8 << 20;
  TextMap<std::shared_ptr<const T>> made_;
  std::size_t bytes_ = 0;
};

}  // namespace settled
