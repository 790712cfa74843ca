#pragma once

#include <string>

namespace settled::api {

// Sends the log to stderr. Warnings and errors are written at once, all else within a second.
void start_logging(const std::string& level);

}  // namespace settled::api
