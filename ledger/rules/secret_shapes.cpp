#include "ledger/rules/secret_shapes.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <deque>

#include "ledger/check.h"
#include "ledger/rules/secrets.h"

namespace settled::rules {
namespace {

struct SecretShape {
  std::string_view label;
  std::array<std::string_view, 2> clues;  // Text that every match of `pattern` contains.
  const char* pattern;
};

// The first row that matches gives the label. A run's least length is all a pattern needs to see.
constexpr auto secret_shapes = std::to_array<SecretShape>({
    {"API key (sk-…)", {"sk-", ""}, R"(\bsk-[\w-]{16})"},
    {"AWS access key", {"AKIA", ""}, R"(\bAKIA[A-Z0-9]{12})"},
    {"Slack token", {"xox", ""}, R"(\bxox[bap]-[[:alnum:]-]{10})"},
    {"GitHub token", {"ghp_", ""}, R"(\bghp_[[:alnum:]]{20})"},
    {"private key material", {"KEY-", ""}, R"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY-----)"},
    {"bearer token", {"Bearer", ""}, R"(\bBearer[\s\v\pZ]+[\w.~+/=-]{20})"},
    {"payment key", {"k_", ""}, R"(\b[sr]k_(?:live|test)_[[:alnum:]]{16})"},
    {"GitHub token", {"gh", "_"}, R"(\bgh[osur]_[[:alnum:]]{20})"},
    {"GitHub token", {"b_pat", ""}, R"(\bgithub_pat_\w{20})"},
    {"GitLab token", {"glpat", ""}, R"(\bglpat-[\w-]{20})"},
    {"Google API key", {"AIza", ""}, R"(\bAIza[\w-]{35})"},
    {"web token (JWT)", {".eyJ", ""}, R"((?:^|[^\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8})"},
    {"password in an address",
     {"://", "@"},
     R"(\b[[:alpha:]][[:alnum:]+.-]{0,31}://[^\s/@]+:[^\s/@]+@)"},
    {"key in an address",
     {"=", ""},
     R"((?i)[?&](?:api[_-]?key|access[_-]?token|token|secret|password|sig|signature)=[^&\s]{8})"},
    {"settled key", {"stl_", ""}, R"(stl_(?:[is]_)?[0-9a-f]{56})"},
    // Without a user, with a slash in it, Oracle's, Go's MySQL driver's, and a DSN's key.
    {"password in an address",
     {":", "@"},
     R"(://:[^\s/@]+@|://[^\s/@:\[]+:\d*[^\d\s/@${][^\s/@]*/[^\s@]*@[\w.-]+(?:[:/?]|$)|)"
     R"(\bjdbc:oracle:\w+:[^\s/@]+/[^\s@]+@|^[\w.-]+:[^\s@]+@(?:tcp|unix)\(|://[0-9a-f]{32}@)"},
    // A variable or an option alone, then the forms of ADO.NET and JDBC, libpq, and JAAS.
    {"password in a connection string or variable",
     {"=", ""},
     R"((?i)^[\w.-]*(?:password|passwd|[_.-]pwd|[_.-]pass|secret|(?:api|secret|access)[_-]?key|[_.-]token))"
     R"(=[^\s${<].{5}|)"
     R"(;\s*(?:password|pwd|accountkey|sharedaccesskey)\s*=\s*[^\s;${<]|^(?:password|pwd)=[^\s;${<][^;]*;|)"
     R"(\bjdbc:\S*[?&]password=[^\s&${<]|)"
     R"(\b(?:host|user|dbname|port)=\S+\s+password=[^\s${<]|LoginModule\b.*\bpassword=["'][^"'${<])"},
    {"Slack webhook", {"s/T", ""}, R"(hooks\.slack\.com/services/T\w+/B\w+/\w{16})"},
});
constexpr std::size_t shapes_above_access_key = 6;
constexpr std::size_t shortest_secret_text = std::string_view("s://u:p@").size();

// Finds all clues in one pass (shift-and: a bit for each character of each clue). Ordinary text
// has none, so it never pays for a call into RE2 and the lock that each call takes.
class ShapeClues {
 public:
  consteval ShapeClues() {
    unsigned position = 0;  // Clues of over 64 characters in all fail to compile, at the shift.
    for (std::size_t row = 0; row < secret_shapes.size(); ++row) {
      for (const std::string_view& clue : secret_shapes[row].clues) {
        if (clue.empty()) continue;
        starts_ |= std::uint64_t{1} << position;
        ends_of_row_[row] |= std::uint64_t{1} << (position + clue.size() - 1);
        for (const unsigned char c : clue) positions_of_[c] |= std::uint64_t{1} << position++;
      }
      ends_ |= ends_of_row_[row];
    }
  }

  // A set of clues, for suggest(). Zero if `text` has none.
  std::uint64_t find(std::string_view text) const {
    std::uint64_t matching = 0;
    std::uint64_t reached = 0;
    for (const unsigned char c : text) {
      matching = ((matching << 1U) | starts_) & positions_of_[c];
      reached |= matching;
    }
    return reached & ends_;
  }

  bool suggest(std::uint64_t found, std::size_t row) const {
    return (found & ends_of_row_[row]) == ends_of_row_[row];
  }

 private:
  std::array<std::uint64_t, 256> positions_of_{};
  std::array<std::uint64_t, secret_shapes.size()> ends_of_row_{};
  std::uint64_t starts_ = 0;
  std::uint64_t ends_ = 0;
};

const RE2& secret_shape_pattern(std::size_t row) {
  static const std::deque<RE2> patterns = [] {
    std::deque<RE2> compiled;
    for (const SecretShape& shape : secret_shapes) {
      SETTLED_CHECK(compiled.emplace_back(shape.pattern, RE2::Quiet).ok());
    }
    return compiled;
  }();
  return patterns[row];
}

std::optional<std::size_t> first_literal_shape(std::string_view text) {
  if (text.size() < shortest_secret_text) return std::nullopt;
  static constexpr ShapeClues clues;
  const std::uint64_t found = clues.find(text);
  if (found == 0) return std::nullopt;
  for (std::size_t row = 0; row < secret_shapes.size(); ++row) {
    if (clues.suggest(found, row) && RE2::PartialMatch(text, secret_shape_pattern(row))) return row;
  }
  return std::nullopt;
}

// Decodes only the escapes of ASCII, which is all that shapes are made of.
std::string without_percent_escapes(std::string_view text) {
  std::string decoded;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const std::string_view digits = text[offset] == '%' ? text.substr(offset + 1, 2) : "";
    unsigned code = 0;
    const bool is_escape =
        digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), code, 16).ptr == digits.end() && code < 0x80;
    decoded += is_escape ? static_cast<char>(code) : text[offset];
    if (is_escape) offset += digits.size();
  }
  return decoded;
}

// In a URL or an id, an escape such as %20 would hide the boundary that a shape begins at.
std::optional<std::size_t> first_secret_shape(std::string_view text) {
  const auto row = first_literal_shape(text);
  return row || !text.contains('%') ? row : first_literal_shape(without_percent_escapes(text));
}

}  // namespace

std::optional<std::string_view> secret_in_text(std::string_view text) {
  const auto row = first_secret_shape(text);
  if (!row) return std::nullopt;
  return secret_shapes[*row].label;
}

std::optional<std::string> secret_in_access_key(std::string_view name, std::string_view text) {
  static const RE2 key_word(R"([\w+/=.-]{16,})");
  const auto row = first_secret_shape(text);
  if ((!row || *row >= shapes_above_access_key) && RE2::FullMatch(text, key_word)) {
    return fmt::format("credential-looking value under \"{}\"", name);
  }
  if (!row) return std::nullopt;
  return std::string(secret_shapes[*row].label);
}

bool is_only_secret_references(std::string_view text) {
  static const RE2 references(
      R"(\s*(?:[[:alpha:]][[:alpha:]-]*\s+)?(?:(?:\$?\{\{[^{}]+\}\}|\$\{[\w.]+\})\s*)+)");
  return RE2::FullMatch(text, references);
}

}  // namespace settled::rules
