#include "ledger/log/head.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <system_error>
#include <tuple>

#include "ledger/log/bytes.h"

namespace settled::ledger {
namespace {

constexpr std::size_t head_fields_size = 52;
constexpr std::size_t head_checksum_size = 12;
constexpr std::size_t head_size = head_fields_size + head_checksum_size;

std::string head_checksum(std::string_view fields) {
  return {sha256({fields}).data(), head_checksum_size};
}

std::string last_system_error() { return std::generic_category().message(errno); }

}  // namespace

Result<std::optional<Head>> read_head(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) return fail("cannot read {}: {}", path.string(), last_system_error());

  std::array<char, head_size + 1> buffer{};
  file.read(buffer.data(), buffer.size());
  const std::string_view bytes(buffer.data(), static_cast<std::size_t>(file.gcount()));
  if (bytes.empty()) return std::nullopt;
  if (bytes.size() != head_size ||
      bytes.substr(head_fields_size) != head_checksum(bytes.substr(0, head_fields_size))) {
    return fail("{} is damaged, so the log cannot be shown to be whole", path.string());
  }
  Head head{.position = load_little<Position>(bytes),
            .tenant = load_little<TenantId>(bytes.substr(8)),
            .seq = load_little<Seq>(bytes.substr(12))};
  bytes.copy(head.leaf.data(), head.leaf.size(), 20);
  return head;
}

Result<std::unique_ptr<HeadFile>> HeadFile::open(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0) return fail("cannot open {}: {}", path.string(), last_system_error());
  return std::unique_ptr<HeadFile>(new HeadFile(descriptor));
}

HeadFile::HeadFile(int descriptor)
    : descriptor_(descriptor), syncer_([this](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any stopped;
        // A failure shows when it matters: the sync before signing then fails too.
        while (!stopped.wait_for(lock, stop, std::chrono::seconds(1),
                                 [&] { return stop.stop_requested(); })) {
          std::ignore = sync();
        }
      }) {}

HeadFile::~HeadFile() {
  syncer_.request_stop();
  syncer_.join();
  std::ignore = sync();
  ::close(descriptor_);
}

Result<> HeadFile::write(const Head& head) {
  std::string bytes;
  bytes.reserve(head_size);
  append_little(bytes, head.position);
  append_little(bytes, head.tenant);
  append_little(bytes, head.seq);
  bytes += bytes_of(head.leaf);
  bytes += head_checksum(bytes);
  if (::pwrite(descriptor_, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    return fail("cannot write the head file: {}", last_system_error());
  }
  written_ = head.position;
  return {};
}

Result<> HeadFile::sync() {
  const Position written = written_;
  if (synced_ >= written) return {};
  if (::fdatasync(descriptor_) != 0)
    return fail("cannot sync the head file: {}", last_system_error());
  synced_ = written;  // A racing, older value only causes one more sync.
  return {};
}

}  // namespace settled::ledger
