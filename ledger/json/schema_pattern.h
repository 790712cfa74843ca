#pragma once

#include <cstddef>
#include <expected>
#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace settled::json::schema {

// A regular expression that matches in linear time. Safe to share between threads.
class Pattern {
 public:
  // Takes RE2's syntax, and ECMAScript's \u escapes and long names of Unicode categories. A refusal
  // gives the cause without quoting `source`, which must outlive the pattern.
  static std::expected<Pattern, std::string> compile(std::string_view source);

  bool found_in(std::string_view text) const;

  // What found_in(text) is charged. At worst, every instruction runs for every byte.
  std::size_t steps_for(std::string_view text) const {
    return 4 + text.size() * instructions_ / 64;
  }

  std::string_view source() const { return source_; }

 private:
  Pattern(std::string_view source, std::shared_ptr<const re2::RE2> program);

  std::string_view source_;
  std::shared_ptr<const re2::RE2> program_;
  std::size_t instructions_;
};

}  // namespace settled::json::schema
