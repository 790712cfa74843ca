#include "api/http/console_files.h"

#include "api/console/assets.h"

namespace settled::api {

std::optional<HttpResponse> get_console_file(std::string_view path, const HttpRequest& request) {
  constexpr std::string_view folder = "/console/";
  if (path != "/" && !path.starts_with(folder)) return std::nullopt;
  const Asset* asset = find_asset(path == "/" ? "index.html" : path.substr(folder.size()));
  if (asset == nullptr) return std::nullopt;

  const bool unchanged = request[Header::if_none_match].contains(asset->etag);
  HttpResponse response{.status = unchanged ? 304U : 200U,
                        .body = std::string(unchanged ? "" : asset->content),
                        .content_type = asset->content_type};
  response.add_header("ETag", asset->etag);
  response.add_header("Cache-Control", "no-cache");
  response.add_header("Content-Security-Policy",
                      "default-src 'none'; script-src 'self'; style-src 'self'; "
                      "img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'; "
                      "form-action 'self'; frame-ancestors 'none'; "
                      "require-trusted-types-for 'script'");
  response.add_header("Referrer-Policy", "no-referrer");
  response.add_header("Cross-Origin-Opener-Policy", "same-origin");
  return response;
}

}  // namespace settled::api
