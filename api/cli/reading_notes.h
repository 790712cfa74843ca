#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/files/document.h"

namespace settled::api {

// The notes on some files, by cause, so that each is said once.
class ReadingNotes {
 public:
  void add(std::string_view file, std::span<const files::Note> notes);

  // On stderr: each cause, and its first places as file:line.
  void show() const;

 private:
  std::map<std::string_view, std::vector<std::string>> places_;
};

}  // namespace settled::api
