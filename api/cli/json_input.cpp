#include "api/cli/json_input.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "ledger/error.h"
#include "ledger/json/parse.h"

namespace settled::api {
namespace {

// Well above any request, even one indented for people, and well below the memory of a machine.
constexpr std::size_t max_input_mebibytes = 64;

std::unexpected<CommandFailure> unreadable(std::string_view name) {
  return give_up(ExitStatus::unreachable, "cannot read {}: {}", name,
                 std::generic_category().message(errno));
}

CommandResult<std::string> read_to_end(std::FILE* file, std::string_view name) {
  std::string text;
  std::array<char, 65536> buffer{};
  while (std::feof(file) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file));
    if (std::ferror(file) != 0) return unreadable(name);
    if (text.size() > max_input_mebibytes << 20U) {
      return give_up(ExitStatus::wrong_usage, "{} exceeds {} MiB", name, max_input_mebibytes);
    }
  }
  return text;
}

}  // namespace

CommandResult<std::string> read_input(const std::string& path) {
  if (path == standard_input) return read_to_end(stdin, input_name(path));
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return unreadable(path);
  auto text = read_to_end(file, path);
  (void)std::fclose(file);
  return text;
}

std::string input_name(const std::string& path) {
  return path == standard_input ? "standard input" : path;
}

CommandResult<json::Value> parse_object(std::string_view text, std::string_view source) {
  auto value = json::parse(text);
  if (!value) return give_up(ExitStatus::wrong_usage, "{}: {}", source, value.error().message);
  if (!value->is_object()) {
    return give_up(ExitStatus::wrong_usage, "{}: expected a JSON object", source);
  }
  return std::move(*value);
}

CommandResult<json::Value> read_object(const std::string& path) {
  const auto text = read_input(path);
  SETTLED_TRY(text);
  return parse_object(*text, input_name(path));
}

}  // namespace settled::api
