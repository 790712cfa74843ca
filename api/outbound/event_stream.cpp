#include "api/outbound/event_stream.h"

#include <utility>

namespace settled::api {

std::vector<std::string> EventStreamReader::read(std::string_view piece) {
  constexpr std::string_view data_field = "data:";
  std::vector<std::string> events;
  for (const char c : piece) {
    const bool completes_crlf = std::exchange(after_carriage_return_, c == '\r') && c == '\n';
    if (completes_crlf) continue;
    if (c != '\r' && c != '\n') {
      line_ += c;
      continue;
    }
    if (line_.empty() && !data_.empty()) events.push_back(std::exchange(data_, {}));
    if (line_.starts_with(data_field)) {
      std::string_view value = std::string_view(line_).substr(data_field.size());
      if (value.starts_with(' ')) value.remove_prefix(1);
      if (!data_.empty()) data_ += '\n';
      data_ += value;
    }
    line_.clear();
  }
  return events;
}

}  // namespace settled::api
