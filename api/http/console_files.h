#pragma once

#include <optional>
#include <string_view>

#include "api/http/message.h"

namespace settled::api {

// GET / and GET /console/<name>, if there is such a file.
std::optional<HttpResponse> get_console_file(std::string_view path, const HttpRequest& request);

}  // namespace settled::api
