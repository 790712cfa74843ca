#pragma once

#include <fmt/core.h>

#include <expected>
#include <string>
#include <utility>

namespace settled {

// A failure of files, keys or stored data, worded for the operator: the cause and the place.
struct Error {
  std::string message;
};

template <class T = void>
using Result = std::expected<T, Error>;

template <class... Args>
std::unexpected<Error> fail(fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

}  // namespace settled

// Returns from the calling function with the error of `result`, if it holds one.
#define SETTLED_TRY(result)                           \
  if (auto&& tried = (result); !tried) {              \
    return std::unexpected(std::move(tried.error())); \
  }                                                   \
  static_assert(true)
