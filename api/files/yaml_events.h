#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/error.h"

namespace settled::files {

struct YamlEvent {
  enum class Type : std::uint8_t { scalar, alias, sequence, mapping, end };
  Type type = Type::end;
  bool plain = false;  // A scalar with neither quotes nor a block indicator.
  std::size_t line = 0;
  std::string text;
  std::string anchor;  // That it defines or, for an alias, names.
  std::string tag;     // "!!str" and the like are written out: "tag:yaml.org,2002:str".
};

// The nodes of all documents in order. Each sequence and mapping has its `end`.
Result<std::vector<YamlEvent>> parse_yaml_events(std::string_view text);

}  // namespace settled::files
