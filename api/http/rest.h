#pragma once

#include <string_view>

#include "api/capabilities/service.h"
#include "api/http/message.h"

namespace settled::api {

inline constexpr std::string_view setting_path = "/v1/settings/";

// GET /v1/settings/<key>[?at=]
HttpResponse get_setting(const Service& service, const HttpRequest& request,
                         const Principal& principal, const Trace& trace);

// POST /v1/<name>
void post_capability(Service& service, const Capability& capability, const HttpRequest& request,
                     Principal principal, Trace trace, Respond respond);

}  // namespace settled::api
