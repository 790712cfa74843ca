#pragma once

#include <optional>
#include <string_view>

#include "api/files/document.h"

namespace settled::files {

// What an unquoted YAML scalar is. With a spelling, it is either `value` or its text.
struct PlainScalar {
  json::Value value;
  std::optional<Spelling> spelling;
};

PlainScalar read_plain_scalar(std::string_view text);

}  // namespace settled::files
