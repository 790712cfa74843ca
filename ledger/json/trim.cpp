#include "ledger/json/trim.h"

#include <algorithm>
#include <array>

namespace settled::json {
namespace {

// ECMAScript's WhiteSpace and LineTerminator, in UTF-8.
constexpr auto trimmed_characters = std::to_array<std::string_view>(
    {" ",      "\t",     "\n",     "\v",     "\f",     "\r",     "\u00A0", "\u1680", "\u2000",
     "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007", "\u2008", "\u2009",
     "\u200A", "\u2028", "\u2029", "\u202F", "\u205F", "\u3000", "\uFEFF"});

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto drop_from_ends = [&text](std::string_view space) {
    const std::size_t size = text.size();
    if (text.starts_with(space)) text.remove_prefix(space.size());
    if (text.ends_with(space)) text.remove_suffix(space.size());
    return text.size() < size;
  };
  while (std::ranges::any_of(trimmed_characters, drop_from_ends)) {
  }
  return text;
}

}  // namespace settled::json
