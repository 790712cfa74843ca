#include "tests/scenarios/presentation.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <functional>
#include <vector>

#include "ledger/json/write.h"

namespace settled::testing {
namespace {

json::Value selected(const json::Value& value, const std::string& place, std::string_view paths) {
  if (value.is_array()) {
    json::Array elements;
    for (const json::Value& each : value.get_array()) {
      elements.push_back(selected(each, place, paths));
    }
    return elements;
  }
  if (!value.is_object()) return value;
  json::Object members;
  for (const auto& [name, inner] : value.get_object()) {
    if (name == "error" || name == "hint" || name == "message") continue;
    const std::string path = place + std::string(name);
    if (paths == " * " || paths.contains(" " + path + " ")) {
      members[name] = selected(inner, "", " * ");
    } else if (paths.contains(" " + path + ".")) {
      members[name] = selected(inner, path + ".", paths);
    }
  }
  return members;
}

// `pattern` has one group, around all of it.
std::string replace_matches(std::string_view text, const RE2& pattern,
                            const std::function<std::string(const std::string&)>& replacement) {
  std::string result;
  for (re2::StringPiece match; RE2::PartialMatch(text, pattern, &match);) {
    result.append(text.begin(), match.begin()).append(replacement(std::string(match)));
    text = {match.data() + match.size(), text.end()};
  }
  return result.append(text);
}

}  // namespace

json::Value select_members(const json::Value& answer, std::string_view paths) {
  return selected(answer, "", fmt::format(" {} ", paths));
}

std::string laid_out(const json::Value& value, std::size_t indent) {
  constexpr std::size_t width = 110;
  std::string line = json::compact(value);
  if (!value.is_structured() || indent + line.size() <= width) return line;
  std::vector<std::string> lines;
  if (value.is_array()) {
    for (const json::Value& each : value.get_array()) lines.push_back(laid_out(each, indent + 1));
  } else {
    for (const auto& [name, inner] : value.get_object()) {
      std::string text = laid_out(inner, indent + 2);
      if (text.contains('\n')) text.insert(0, "\n" + std::string(indent + 2, ' '));
      lines.push_back(fmt::format("\"{}\":{}", std::string_view(name), text));
    }
  }
  const std::string separator = ",\n" + std::string(indent + 1, ' ');
  return fmt::format("{}{}{}", line.front(), fmt::join(lines, separator), line.back());
}

json::Value Placeholders::hide(json::Value value, std::string_view member) {
  struct Sort {
    const char* name;
    RE2 pattern;
  };
  static const std::array<Sort, 7> sorts{{{"invitation", {"(stl_i_[0-9a-f]{56})"}},
                                          {"key", {"(stl_[0-9a-f]{56})"}},
                                          {"keyId", {R"(\b(k-[0-9a-f]{12})\b)"}},
                                          {"member", {R"(\b(m-[0-9a-f]{12})\b)"}},
                                          {"hash", {R"(\b([0-9a-f]{32})\b)"}},
                                          {"random", {R"(\b([0-9a-f]{16})\b)"}},
                                          {"time", {R"((20\d\d-\d\d-\d\dT[\d:.]{15}Z))"}}}};
  constexpr std::array opaque{"checkpoint", "consistency", "envelope", "receipt", "verifierKey"};

  if (value.is_array()) {
    for (json::Value& each : value.get_array()) each = hide(each, member);
  } else if (value.is_object()) {
    for (auto& each : value.get_object()) each.value() = hide(each.value(), each.key());
  }
  if (!value.is_string()) return value;
  std::string text(value.get_string());
  if (std::ranges::count(opaque, member) > 0) text = name_for(std::string(member), text);
  for (const Sort& sort : sorts) {
    text = replace_matches(text, sort.pattern,
                           [&](const std::string& found) { return name_for(sort.name, found); });
  }
  value = text;
  return value;
}

std::string Placeholders::expand(std::string_view text) const {
  static const RE2 repetition(R"((<\d+x [^<>]*>))");
  static const RE2 placeholder(R"((<[\w.]+>))");
  const std::string repeated = replace_matches(text, repetition, [](const std::string& found) {
    std::string unit = found.substr(found.find(' ') + 1);
    unit.pop_back();
    std::string copies;
    for (int count = std::stoi(found.substr(1)), i = 1; i <= count; ++i) {
      copies +=
          unit.contains('#') ? boost::replace_all_copy(unit, "#", fmt::format("{:04}", i)) : unit;
    }
    return copies;
  });
  return replace_matches(repeated, placeholder, [&](const std::string& found) {
    const std::string name = boost::replace_last_copy(found, ".date>", ">");
    return values_.at(name).substr(0, name == found ? std::string::npos : 10);
  });
}

std::string Placeholders::name_for(const std::string& sort, const std::string& value) {
  const auto [entry, is_new] = names_.try_emplace(value);
  if (is_new) {
    entry->second = fmt::format("<{}{}>", sort, ++counts_[sort]);
    define(entry->second, value);
  }
  return entry->second;
}

}  // namespace settled::testing
