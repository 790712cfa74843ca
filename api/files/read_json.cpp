#include <algorithm>

#include "api/files/formats.h"
#include "ledger/json/parse.h"

namespace settled::files {
namespace {

// JSON as editors write it, made strict: comments and trailing commas become blanks, and numbers
// that cannot be stored become strings. Every line keeps its number.
class StrictJson {
 public:
  explicit StrictJson(std::string_view text) : rest_(text) {
    while (!rest_.empty()) take_token();
  }

  const std::string& text() const { return strict_; }
  const std::vector<Note>& notes() const { return notes_; }

 private:
  void take_token() {
    const char first = rest_.front();
    if (first == ' ' || first == '\t' || first == '\n') return copy(1);
    if (rest_.starts_with("//")) return blank(rest_.find('\n'));
    if (rest_.starts_with("/*")) {
      const std::size_t end = rest_.find("*/", 2);
      return end == std::string_view::npos ? copy(end) : blank(end + 2);
    }
    const bool closes = first == '}' || first == ']';
    if (closes && comma_) strict_[*comma_] = ' ';
    comma_ = first == ',' && after_value_ ? std::optional(strict_.size()) : std::nullopt;
    after_value_ = !std::string_view("{[,:").contains(first);
    if (first == '"') return copy(string_length());
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (rest_.starts_with(word)) return quote(word);
    }
    if (first == '-' || (first >= '0' && first <= '9')) return take_number();
    copy(1);
  }

  void quote(std::string_view literal) {
    notes_.push_back({line_, kept_as_text});
    strict_ += fmt::format("\"{}\"", literal);
    rest_.remove_prefix(literal.size());
  }

  std::size_t string_length() const {
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
    return end + 1;
  }

  void take_number() {
    constexpr std::size_t always_exact_digits = 15;
    const std::string_view literal = rest_.substr(0, rest_.find_first_not_of("0123456789+-.eE"));
    if (literal.size() <= always_exact_digits && !literal.contains('e') && !literal.contains('E')) {
      return copy(literal.size());
    }
    const auto number = json::parse(literal);
    if (number || number.error().code != "unsafe_number") return copy(literal.size());
    quote(literal);
  }

  std::string_view advance(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    line_ += std::ranges::count(taken, '\n');
    return taken;
  }

  void copy(std::size_t length) { strict_ += advance(length); }

  void blank(std::size_t length) {
    for (const char c : advance(length)) strict_ += c == '\n' ? c : ' ';
  }

  std::string_view rest_;
  std::string strict_;
  std::vector<Note> notes_;
  std::size_t line_ = 1;
  std::optional<std::size_t> comma_;  // In `strict_`, if it was the last token and follows a value.
  bool after_value_ = false;
};

}  // namespace

Result<Document> read_json(std::string_view text) {
  const StrictJson strict(text);
  const std::size_t start = strict.text().find_first_not_of(" \t\n");
  if (start == std::string::npos) return fail_at(1, "The file is empty; an empty config is {}");
  auto value = json::parse(strict.text());
  if (!value) return fail("{}", value.error().message);
  if (!value->is_object()) return fail_at(line_at(strict.text(), start), not_an_object);
  return Document{.value = std::move(*value), .notes = strict.notes()};
}

}  // namespace settled::files
