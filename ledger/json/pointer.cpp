#include "ledger/json/pointer.h"

#include "ledger/check.h"

namespace settled::json {

void append_token(std::string& pointer, std::string_view token) {
  pointer += '/';
  for (const char byte : token) {
    if (byte == '~') {
      pointer += "~0";
    } else if (byte == '/') {
      pointer += "~1";
    } else {
      pointer += byte;
    }
  }
}

void append_index(std::string& pointer, std::size_t index) {
  pointer += '/';
  pointer += std::to_string(index);
}

std::optional<std::vector<std::string>> split_pointer(std::string_view pointer) {
  if (!pointer.empty() && pointer.front() != '/') return std::nullopt;
  std::vector<std::string> tokens;
  for (std::size_t offset = 0; offset < pointer.size(); ++offset) {
    if (pointer[offset] == '/') {
      tokens.emplace_back();
    } else if (pointer[offset] != '~') {
      tokens.back() += pointer[offset];
    } else {
      const std::string_view escape = pointer.substr(++offset, 1);
      if (escape != "0" && escape != "1") return std::nullopt;
      tokens.back() += escape == "0" ? '~' : '/';
    }
  }
  return tokens;
}

std::string dotted(std::string_view pointer) {
  const auto tokens = split_pointer(pointer);
  SETTLED_CHECK(tokens.has_value());
  std::string path;
  for (const std::string& token : *tokens) {
    if (&token != &tokens->front()) path += '.';
    path += token;
  }
  return path;
}

}  // namespace settled::json
