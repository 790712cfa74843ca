#include "api/console/assets.h"

#include <algorithm>
#include <vector>

#include "ledger/log/crypto.h"

namespace settled::api {
namespace {

std::string_view content_type_of(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".js") || name.ends_with(".mjs")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return "text/plain; charset=utf-8";
}

std::vector<Asset> load_assets() {
  std::vector<Asset> assets{
#include "api/console/assets.inc"
  };
  for (Asset& asset : assets) {
    const ledger::Hash digest = ledger::sha256({asset.content});
    asset.content_type = content_type_of(asset.name);
    asset.etag = '"' + ledger::to_hex(ledger::bytes_of(digest).substr(0, 16)) + '"';
  }
  return assets;
}

}  // namespace

const Asset* find_asset(std::string_view name) {
  static const std::vector<Asset> assets = load_assets();
  const auto found = std::ranges::find(assets, name, &Asset::name);
  return found == assets.end() ? nullptr : &*found;
}

}  // namespace settled::api
