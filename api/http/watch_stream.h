#pragma once

#include <string_view>

#include "api/capabilities/watch.h"
#include "api/http/message.h"

namespace settled::api {

inline constexpr std::string_view watch_path = "/v1/watch";

// GET /v1/watch[?kinds=&after=]
HttpResponse get_watch(Watches& watches, const HttpRequest& request, Principal principal,
                       const Trace& trace);

}  // namespace settled::api
