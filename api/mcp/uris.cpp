#include "api/mcp/uris.h"

#include <boost/url/decode_view.hpp>
#include <boost/url/pct_string_view.hpp>

#include "ledger/rules/secrets.h"

namespace settled::api {
namespace {

std::optional<std::string> percent_decoded(std::string_view text) {
  const auto encoded = boost::urls::make_pct_string_view(text);
  if (!encoded) return std::nullopt;
  return encoded->decode();
}

}  // namespace

std::optional<std::string> key_of_uri(std::string_view uri) {
  if (!uri.starts_with(settings_uri)) return std::nullopt;
  return percent_decoded(uri.substr(settings_uri.size()));
}

bool holds_secret(std::string_view uri) {
  return rules::secret_in_text(uri) || rules::secret_in_text(percent_decoded(uri).value_or(""));
}

}  // namespace settled::api
