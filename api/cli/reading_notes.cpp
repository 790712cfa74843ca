#include "api/cli/reading_notes.h"

#include <set>

#include "api/cli/terminal.h"
#include "api/cli/views.h"

namespace settled::api {

void ReadingNotes::add(std::string_view file, std::span<const files::Note> notes) {
  std::set<std::pair<std::size_t, std::string_view>> distinct;
  for (const files::Note& note : notes) distinct.emplace(note.line, note.cause);
  for (const auto& [line, cause] : distinct) {
    places_[cause].push_back(fmt::format("{}:{}", file, line));
  }
}

void ReadingNotes::show() const {
  for (const auto& [cause, places] : places_) {
    print_line(stderr, {{"note: ", Tone::warning}, {std::string(cause)}});
    print_line(stderr, {{"    " + abridged_list(places)}});
  }
}

}  // namespace settled::api
