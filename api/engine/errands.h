#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace settled::api {

// Threads for work that waits on a network, which the commit loop must never do.
class Errands {
 public:
  explicit Errands(std::size_t threads = 8);
  Errands(const Errands&) = delete;
  Errands& operator=(const Errands&) = delete;
  ~Errands();  // Finishes all that was posted.

  void post(std::move_only_function<void()> work);  // From any thread.

 private:
  struct Pool;  // Keeps Asio out of every file that includes this one.
  std::unique_ptr<Pool> pool_;
};

}  // namespace settled::api
