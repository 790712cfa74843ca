#pragma once

#include <string>

namespace settled::api {

// OpenAPI 3.1, made from the capability table.
const std::string& openapi_document();

}  // namespace settled::api
