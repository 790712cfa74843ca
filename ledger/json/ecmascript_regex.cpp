#include "ledger/json/ecmascript_regex.h"

#include <re2/re2.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cctype>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

namespace settled::json {
namespace {

using boost::locale::conv::utf_to_utf;

constexpr double endless = std::numeric_limits<double>::infinity();

// Admits the eight groups of one to four digits in an IPv6 address.
constexpr double max_count_combinations = 100'000;

// Without flags, ECMAScript reads a pattern in UTF-16 code units: [😀-😁] is out of order.
class RegexCursor {
 public:
  explicit RegexCursor(std::u16string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  bool sees(std::u16string_view text) const { return rest_.starts_with(text); }

  bool take(std::u16string_view text) {
    const bool seen = sees(text);
    if (seen) rest_.remove_prefix(text.size());
    return seen;
  }

  // Requires !at_end().
  char16_t take_unit() {
    const char16_t unit = rest_.front();
    rest_.remove_prefix(1);
    return unit;
  }

  // Takes as many digits as it can up to `most`, or nothing if there are fewer than `least`.
  std::optional<double> take_number(std::size_t base, std::size_t least = 1,
                                    std::size_t most = std::u16string_view::npos) {
    constexpr std::u16string_view digits = u"0123456789abcdef";
    double number = 0;
    std::size_t count = 0;
    for (const char16_t unit : rest_.substr(0, most)) {
      const std::size_t digit = digits.find(unit >= u'A' ? unit | 0x20 : unit);
      if (digit >= base) break;
      number = number * static_cast<double>(base) + static_cast<double>(digit);
      ++count;
    }
    if (count < least) return std::nullopt;
    rest_.remove_prefix(count);
    return number;
  }

 private:
  std::u16string_view rest_;
};

struct Quantifier {
  double min;
  double max;
};

// Takes nothing where a brace begins no quantifier, and so stands for itself.
std::optional<Quantifier> take_quantifier(RegexCursor& cursor) {
  if (cursor.take(u"*")) return Quantifier{0, endless};
  if (cursor.take(u"+")) return Quantifier{1, endless};
  if (cursor.take(u"?")) return Quantifier{0, 1};
  RegexCursor ahead = cursor;
  const auto min = ahead.take(u"{") ? ahead.take_number(10) : std::nullopt;
  if (!min) return std::nullopt;
  const double max = ahead.take(u",") ? ahead.take_number(10).value_or(endless) : *min;
  if (!ahead.take(u"}")) return std::nullopt;
  cursor = ahead;
  return Quantifier{*min, max};
}

// After `\u` in a group's name.
std::optional<std::u16string> take_name_escape(RegexCursor& cursor) {
  const bool braced = cursor.take(u"{");
  const auto point = braced ? cursor.take_number(16) : cursor.take_number(16, 4, 4);
  if (!point || *point > 0x10FFFF || (braced && !cursor.take(u"}"))) return std::nullopt;
  if (!braced) return std::u16string(1, static_cast<char16_t>(*point));
  std::u16string units = utf_to_utf<char16_t>(std::u32string(1, static_cast<char32_t>(*point)));
  return units.empty() ? std::nullopt : std::optional(std::move(units));
}

// After `<`, through `>`.
std::optional<std::u16string> take_group_name(RegexCursor& cursor) {
  static const RE2 identifier(
      R"([\pL\p{Nl}$_][\pL\p{Nl}\p{Mn}\p{Mc}\p{Nd}\p{Pc}$\x{200C}\x{200D}]*)");
  std::u16string name;
  while (!cursor.take(u">")) {
    if (cursor.at_end()) return std::nullopt;
    const auto units =
        cursor.take(u"\\u") ? take_name_escape(cursor) : std::u16string(1, cursor.take_unit());
    if (!units) return std::nullopt;
    name += *units;
  }
  const std::string utf8 = utf_to_utf<char>(name);
  const bool has_lone_surrogate = utf_to_utf<char16_t>(utf8) != name;
  if (has_lone_surrogate || !RE2::FullMatch(utf8, identifier)) return std::nullopt;
  return name;
}

// After a backslash in a class: the code unit meant, or nothing for a set such as `\d`.
// Requires !cursor.at_end().
std::optional<double> take_class_escape(RegexCursor& cursor) {
  constexpr std::u16string_view controls = u"btnvfr";  // From U+0008 on.
  if (const auto first = RegexCursor(cursor).take_number(8, 1, 1)) {
    return cursor.take_number(8, 1, *first < 4 ? 3 : 2);
  }
  if (RegexCursor ahead = cursor; ahead.take(u"c")) {
    const char16_t letter = ahead.at_end() ? u' ' : ahead.take_unit();
    if (letter > u'z' || (letter != u'_' && std::isalnum(letter) == 0)) return u'\\';
    cursor = ahead;
    return letter % 32;
  }
  const char16_t unit = cursor.take_unit();
  if (std::u16string_view(u"dDsSwW").contains(unit)) return std::nullopt;
  if (unit == u'x') return cursor.take_number(16, 2, 2).value_or(unit);
  if (unit == u'u') return cursor.take_number(16, 4, 4).value_or(unit);
  return controls.contains(unit) ? static_cast<double>(u'\b' + controls.find(unit)) : unit;
}

// Reads a pattern once, from left to right. Each method returns false where the pattern is refused.
class RegexReader {
 public:
  // `\k` is a plain k, unless the pattern has a named group anywhere.
  RegexReader(std::u16string_view pattern, bool k_is_reference)
      : cursor_(pattern), k_is_reference_(k_is_reference) {}

  bool read() {
    while (!cursor_.at_end()) {
      if (!read_term()) return false;
    }
    return open_.size() == 1 && std::ranges::all_of(references_, [&](const std::u16string& name) {
             return names_.contains(name);
           });
  }

  bool found_named_group() const { return !names_.empty(); }

 private:
  struct Group {
    bool may_repeat = true;
    double combinations = 1;  // Of the counts that the repetitions inside it can take.
  };

  bool read_term() {
    for (const auto* unrepeatable : {u"|", u"^", u"$", u"\\b", u"\\B"}) {
      if (cursor_.take(unrepeatable)) return true;
    }
    if (take_quantifier(cursor_)) return false;
    if (cursor_.take(u"(")) return open_group();
    if (cursor_.take(u")")) return close_group();
    return read_atom() && read_repetition(1);
  }

  bool open_group() {
    const bool looks_behind = cursor_.take(u"?<=") || cursor_.take(u"?<!");
    open_.push_back({.may_repeat = !looks_behind});
    if (looks_behind || !cursor_.take(u"?")) return true;
    if (!cursor_.take(u"<")) return cursor_.take(u":") || cursor_.take(u"=") || cursor_.take(u"!");
    const auto name = take_group_name(cursor_);
    return name && names_.insert(*name).second;
  }

  bool close_group() {
    if (open_.size() == 1) return false;
    const Group group = open_.back();
    open_.pop_back();
    if (!group.may_repeat && take_quantifier(cursor_)) return false;
    return read_repetition(group.combinations);
  }

  bool read_atom() {
    if (cursor_.take(u"[")) return read_class();
    if (k_is_reference_ && cursor_.take(u"\\k")) {
      const auto name = cursor_.take(u"<") ? take_group_name(cursor_) : std::nullopt;
      if (name) references_.push_back(*name);
      return name.has_value();
    }
    // The rest of a longer escape, such as \x41, is just as valid when read as plain characters.
    if (cursor_.take(u"\\") && cursor_.at_end()) return false;
    cursor_.take_unit();
    return true;
  }

  // The quantifier, if any, after an atom or a group with so many combinations inside.
  bool read_repetition(double combinations) {
    if (const auto counts = take_quantifier(cursor_)) {
      cursor_.take(u"?");
      if (counts->min > counts->max) return false;
      if (counts->max > 1) {
        combinations = std::pow(combinations, counts->max);
        if (combinations > max_count_combinations) return false;
        if (counts->max > counts->min) combinations *= counts->max - counts->min + 1;
      }
    }
    open_.back().combinations *= combinations;
    return true;
  }

  // After `[`, through `]`.
  bool read_class() {
    cursor_.take(u"^");
    while (!cursor_.take(u"]")) {
      if (!sees_class_atom()) return false;
      const std::optional<double> from = take_class_atom();
      if (!cursor_.take(u"-") || cursor_.sees(u"]")) continue;
      if (!sees_class_atom()) return false;
      const std::optional<double> to = take_class_atom();
      if (from && to && *from > *to) return false;
    }
    return true;
  }

  bool sees_class_atom() const {
    RegexCursor ahead = cursor_;
    if (ahead.take(u"\\") && k_is_reference_ && ahead.sees(u"k")) return false;
    return !ahead.at_end();
  }

  std::optional<double> take_class_atom() {
    return cursor_.take(u"\\") ? take_class_escape(cursor_) : cursor_.take_unit();
  }

  RegexCursor cursor_;
  bool k_is_reference_;
  std::vector<Group> open_ = std::vector<Group>(1);  // The first is the whole pattern.
  std::unordered_set<std::u16string> names_;
  std::vector<std::u16string> references_;
};

}  // namespace

bool is_tame_regex(std::string_view pattern) {
  const std::u16string units = utf_to_utf<char16_t>(pattern.begin(), pattern.end());
  RegexReader lenient(units, false);
  return lenient.read() && (!lenient.found_named_group() || RegexReader(units, true).read());
}

}  // namespace settled::json
