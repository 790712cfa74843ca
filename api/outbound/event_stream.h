#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace settled::api {

// Reads server-sent events from a body that arrives in arbitrary pieces.
class EventStreamReader {
 public:
  // The data of each event that `piece` completes. Comments, other fields and events without data
  // are skipped.
  std::vector<std::string> read(std::string_view piece);

 private:
  std::string line_;
  std::string data_;
  bool after_carriage_return_ = false;
};

}  // namespace settled::api
