#include "ledger/log/key_file.h"

#include <fcntl.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "ledger/check.h"
#include "ledger/log/openssl_bytes.h"

namespace settled::ledger {
namespace {

// Raw descriptors, because a stream would leave a copy of the key in its buffer.
class KeyDescriptor {
 public:
  KeyDescriptor(const std::filesystem::path& path, int flags)
      : number_(::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {}
  KeyDescriptor(const KeyDescriptor&) = delete;
  KeyDescriptor& operator=(const KeyDescriptor&) = delete;
  ~KeyDescriptor() {
    if (is_open()) ::close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_;
};

std::unexpected<Error> key_io_failure(std::string_view action, const std::filesystem::path& path) {
  const std::string cause = std::generic_category().message(errno);
  return fail("cannot {} {}: {}", action, path.native(), cause);
}

Result<> write_new_key(const std::filesystem::path& path) {
  PrivateKey key;
  key.generate();
  const KeyDescriptor file(path, O_WRONLY | O_CREAT | O_EXCL);
  if (!file.is_open()) return key_io_failure("create the key file", path);
  for (std::string_view rest = key.bytes(); !rest.empty();) {
    const ssize_t written = ::write(file.number(), rest.data(), rest.size());
    if (written < 0) return key_io_failure("write the key file", path);
    rest.remove_prefix(static_cast<std::size_t>(written));
  }
  if (::fsync(file.number()) != 0) return key_io_failure("sync the key file", path);
  return {};
}

Result<> fill_key_folder(const std::filesystem::path& folder,
                         std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    SETTLED_TRY(write_new_key(folder / name));
  }
  SETTLED_TRY(sync_folder(folder));
  return sync_folder(folder / "..");
}

}  // namespace

Result<> sync_folder(const std::filesystem::path& path) {
  const KeyDescriptor folder(path, O_RDONLY | O_DIRECTORY);
  if (!folder.is_open() || ::fsync(folder.number()) != 0) {
    return key_io_failure("sync the folder", path);
  }
  return {};
}

PrivateKey::~PrivateKey() { OPENSSL_cleanse(bytes_.data(), bytes_.size()); }

void PrivateKey::generate() {
  SETTLED_CHECK(RAND_priv_bytes(writable_bytes(bytes_), int_size(bytes_)) == 1);
}

Result<> PrivateKey::load(const std::filesystem::path& file) {
  const KeyDescriptor opened(file, O_RDONLY | O_NONBLOCK);  // A pipe must not hang the start.
  if (!opened.is_open() && errno == ENOENT) {
    return fail("the key file {} is missing: restore it from a backup", file.native());
  }
  struct stat status{};
  if (!opened.is_open() || ::fstat(opened.number(), &status) != 0) {
    return key_io_failure("open the key file", file);
  }
  if (!S_ISREG(status.st_mode)) return fail("the key file {} is not a plain file", file.native());
  if (status.st_size != std::ssize(bytes_)) {
    return fail("the key file {} holds {} bytes, not {}: restore it from a backup", file.native(),
                status.st_size, bytes_.size());
  }
  const ssize_t count = ::read(opened.number(), bytes_.data(), bytes_.size());
  if (count < 0) return key_io_failure("read the key file", file);
  if (count != status.st_size) return fail("the key file {} shrank while read", file.native());
  return {};
}

Result<> create_key_files(const std::filesystem::path& folder,
                          std::span<const std::string_view> names) {
  if (::mkdir(folder.c_str(), S_IRWXU) != 0) {
    if (errno != EEXIST) return key_io_failure("create the key folder", folder);
    return fail("the key folder {} already exists, and keys are never overwritten",
                folder.native());
  }
  Result<> filled = fill_key_folder(folder, names);
  if (!filled) {
    std::error_code ignored;  // The first failure is the one to report.
    std::filesystem::remove_all(folder, ignored);
  }
  return filled;
}

}  // namespace settled::ledger
