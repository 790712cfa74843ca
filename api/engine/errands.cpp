#include "api/engine/errands.h"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

namespace settled::api {

struct Errands::Pool {
  explicit Pool(std::size_t count) : threads(count) {}
  boost::asio::thread_pool threads;
};

Errands::Errands(std::size_t threads) : pool_(std::make_unique<Pool>(threads)) {}

Errands::~Errands() { pool_->threads.join(); }

void Errands::post(std::move_only_function<void()> work) {
  boost::asio::post(pool_->threads, std::move(work));
}

}  // namespace settled::api
