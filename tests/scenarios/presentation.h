#pragma once

#include <map>
#include <string>
#include <string_view>

#include "ledger/json/value.h"

// Makes answers short and the same on every run.
namespace settled::testing {

// The members that the space-separated dotted paths name, without any wording. A path goes through
// arrays, and `*` is everything.
json::Value select_members(const json::Value& answer, std::string_view paths);

// Compact JSON, broken into lines where a value is too long for one.
std::string laid_out(const json::Value& value, std::size_t indent = 0);

// Stable names, such as <hash1>, for the random values of one transcript.
class Placeholders {
 public:
  void define(const std::string& name, const std::string& value) { values_[name] = value; }

  // Equal values get equal names.
  json::Value hide(json::Value value, std::string_view member = "");

  // Also expands <time1.date> to that time's date, and <3x text> to three copies of the text, in
  // which `#` counts from 0001.
  std::string expand(std::string_view text) const;

 private:
  std::string name_for(const std::string& sort, const std::string& value);

  std::map<std::string, std::string> values_;
  std::map<std::string, std::string> names_;
  std::map<std::string, int> counts_;
};

}  // namespace settled::testing
