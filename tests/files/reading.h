#pragma once

#include <string>
#include <string_view>

#include "api/files/settle.h"
#include "ledger/json/parse.h"
#include "ledger/json/write.h"

namespace settled::files {

// The config as canonical JSON and " note:LINE" for each note, or "refused: " and the message.
inline std::string read_as(std::optional<Format> format, std::string_view text,
                           std::string_view schema = "null",
                           SwitchWords words = SwitchWords::text) {
  auto document = read_document(text, format);
  if (!document) return "refused: " + document.error().message;
  const auto done = settle(*document, json::parse_trusted(schema), words);
  if (!done) return "refused: " + done.error().message;
  std::string shown = json::canonical(document->value);
  for (const Note& note : document->notes) shown += fmt::format(" note:{}", note.line);
  return shown;
}

}  // namespace settled::files
