#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace settled::api {

// The fields that one event has. Those that it lacks are empty.
struct ServerSentEvent {
  std::string type;
  std::string id;
  std::string data;
};

// Reads server-sent events from a body that arrives in arbitrary pieces.
class EventStreamReader {
 public:
  // Each event that `piece` completes, if it has data or an id.
  std::vector<ServerSentEvent> read(std::string_view piece);

 private:
  void take_field(std::string_view line);

  std::string line_;
  ServerSentEvent event_;
  bool after_carriage_return_ = false;
};

}  // namespace settled::api
