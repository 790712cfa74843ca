#include "ledger/json/pointer.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "ledger/check.h"

namespace settled::json {
namespace {

void walk_from(Value& value, Place& place, const std::function<Walk(Value&, const Place&)>& visit) {
  if (visit(value, place) == Walk::pass) return;
  const std::size_t length = place.pointer.size();
  if (Object* members = value.if_object()) {
    for (auto& each : *members) {
      append_token(place.pointer, each.key());
      walk_from(each.value(), place, visit);
      place.pointer.resize(length);
    }
  } else if (Array* elements = value.if_array()) {
    const bool was_in_array = std::exchange(place.in_array, true);
    for (std::size_t index = 0; index < elements->size(); ++index) {
      append_index(place.pointer, index);
      walk_from((*elements)[index], place, visit);
      place.pointer.resize(length);
    }
    place.in_array = was_in_array;
  }
}

}  // namespace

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

std::vector<std::string> tokens_of(std::string_view pointer) {
  auto tokens = split_pointer(pointer);
  SETTLED_CHECK(tokens.has_value());
  return std::move(*tokens);
}

std::string dotted(std::string_view pointer) {
  return fmt::format("{}", fmt::join(tokens_of(pointer), "."));
}

const Value* child(const Value* parent, std::string_view token) {
  if (parent == nullptr) return nullptr;
  if (!parent->is_array()) return member(*parent, token);
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(token.begin(), token.end(), index);
  const bool is_index =
      error == std::errc() && end == token.end() && (token.size() == 1 || token.front() != '0');
  return is_index ? parent->get_array().if_contains(index) : nullptr;
}

Value* find(Value& root, std::string_view pointer) {
  const Value* value = &root;
  if (pointer.contains('~')) {
    for (const std::string& token : tokens_of(pointer)) value = child(value, token);
  } else {
    for (std::size_t slash = 0, next = 0; slash < pointer.size(); slash = next) {
      next = std::min(pointer.find('/', slash + 1), pointer.size());
      value = child(value, pointer.substr(slash + 1, next - slash - 1));
    }
  }
  return const_cast<Value*>(value);  // NOLINT(*const-cast): it lies within `root`.
}

void walk(Value& root, const std::function<Walk(Value&, const Place&)>& visit) {
  Place place;
  walk_from(root, place, visit);
}

}  // namespace settled::json
