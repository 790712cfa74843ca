#include "api/outbound/event_stream.h"

#include <algorithm>
#include <utility>

namespace settled::api {

std::vector<ServerSentEvent> EventStreamReader::read(std::string_view piece) {
  std::vector<ServerSentEvent> events;
  for (const char c : piece) {
    const bool completes_crlf = std::exchange(after_carriage_return_, c == '\r') && c == '\n';
    if (completes_crlf) continue;
    if (c != '\r' && c != '\n') {
      line_ += c;
    } else if (!line_.empty()) {
      take_field(line_);
      line_.clear();
    } else if (ServerSentEvent event = std::exchange(event_, {});
               !event.data.empty() || !event.id.empty()) {
      events.push_back(std::move(event));
    }
  }
  return events;
}

void EventStreamReader::take_field(std::string_view line) {
  const std::string_view name = line.substr(0, line.find(':'));
  std::string_view value = line.substr(std::min(name.size() + 1, line.size()));
  if (value.starts_with(' ')) value.remove_prefix(1);
  if (name == "event") event_.type = value;
  if (name == "id") event_.id = value;
  if (name == "data") event_.data.append(event_.data.empty() ? "" : "\n").append(value);
}

}  // namespace settled::api
