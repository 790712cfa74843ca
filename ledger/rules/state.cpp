#include "ledger/rules/state.h"

#include <xxhash.h>

#include "ledger/log/crypto.h"

namespace settled::rules {

std::string Resource::hash() const {
  XXH128_canonical_t digest;
  XXH128_canonicalFromHash(&digest, XXH3_128bits_withSeed(config.data(), config.size(), revision));
  return ledger::to_hex({reinterpret_cast<const char*>(digest.digest), sizeof digest.digest});
}

void State::each(std::string_view kind,
                 const std::function<void(std::string_view, const Resource&)>& visit) const {
  const std::string prefix = std::string(kind) + '/';
  scan(prefix, prefix, [&](std::string_view key, const Resource& resource) {
    visit(key, resource);
    return true;
  });
}

std::string key_of(std::string_view kind, std::string_view id) {
  std::string key;
  key.reserve(kind.size() + 1 + id.size());
  key += kind;
  if (!id.empty()) key.append("/").append(id);
  return key;
}

std::string_view kind_of(std::string_view key) { return key.substr(0, key.find('/')); }

std::string_view id_of(std::string_view key) {
  const std::size_t slash = key.find('/');
  return slash == std::string_view::npos ? "" : key.substr(slash + 1);
}

}  // namespace settled::rules
