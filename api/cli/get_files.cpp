#include "api/cli/get_files.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "api/cli/reading.h"
#include "api/cli/terminal.h"
#include "api/files/folder.h"
#include "api/files/masks.h"

#include "ledger/rules/secrets.h"

namespace settled::api {
namespace {

using FileTexts = std::map<std::filesystem::path, std::string>;  // By path below the folder.

CommandResult<json::Array> read_named_resources(Remote& remote, const GetOptions& options) {
  json::Array resources;
  for (const std::string& name : options.names) {
    auto reading = read_all_pages(remote, name, options.at);
    SETTLED_TRY(reading);
    if (!reading->refused.empty()) {
      return std::unexpected(
          CommandFailure{.status = ExitStatus::refused, .refusal = reading->refused.front()});
    }
    if (names_one_resource(name) && reading->resources.empty()) {
      return give_up(ExitStatus::refused, "{} is not stored. Nothing was written.",
                     rules::secret_in_text(name) ? "This key" : name);
    }
    for (json::Value& resource : reading->resources) resources.push_back(std::move(resource));
  }
  return resources;
}

// One import takes one kind, so several kinds get a folder each.
CommandResult<FileTexts> texts_of_files(json::Array resources, const GetOptions& options) {
  const files::Format format = files::format_named(options.format).value();
  std::set<std::string> kinds;
  for (const std::string& name : options.names) kinds.insert(name.substr(0, name.find('/')));
  FileTexts texts;
  for (json::Value& resource : resources) {
    const std::string_view kind = json::text(resource, "kind");
    const std::string_view id = json::text(resource, "id");
    std::string name(id.empty() ? kind : id);
    if (kinds.size() > 1) name = fmt::format("{}/{}", kind, name);
    files::strip_masks(resource.at("config"));
    const auto path = files::file_of_id(name, format);
    auto text = files::write_document(resource.at("config"), format);
    if (!path || !text) {
      return give_up(ExitStatus::refused, "{}: {}. Nothing was written.",
                     json::text(resource, "key"), (path ? text.error() : path.error()).message);
    }
    texts[*path] = std::move(*text);
  }
  return texts;
}

// A link could lead out of the folder, and a file of another format would give the same id.
CommandResult<> check_free_to_write(std::filesystem::path path,
                                    const std::filesystem::path& relative) {
  std::error_code absent;
  for (const std::filesystem::path& part : relative) {
    path /= part;
    if (is_symlink(path, absent)) {
      return give_up(ExitStatus::unreachable, "{} is a link. Nothing was written.", path.native());
    }
  }
  for (const char* extension : {".json", ".yaml", ".yml", ".toml"}) {
    const auto twin = std::filesystem::path(path).replace_extension(extension);
    if (twin != path && is_regular_file(twin, absent)) {
      return give_up(ExitStatus::unreachable,
                     "{} would give the same id as {}. Remove it, or choose another folder. "
                     "Nothing was written.",
                     twin.native(), path.native());
    }
  }
  return {};
}

CommandResult<> write_settings_file(const std::filesystem::path& path, const std::string& text) {
  std::error_code error;
  create_directories(path.parent_path(), error);
  if (!error && !(std::ofstream(path, std::ios::binary) << text << std::flush)) {
    error.assign(errno, std::generic_category());
  }
  if (!error) return {};
  return give_up(ExitStatus::unreachable, "cannot write {}: {}", path.native(), error.message());
}

}  // namespace

CommandResult<ExitStatus> get_files(Remote& remote, const GetOptions& options) {
  if (options.names.empty()) {
    return give_up(ExitStatus::wrong_usage,
                   "--out needs a kind or a key. `settled get` lists kinds.");
  }
  auto resources = read_named_resources(remote, options);
  SETTLED_TRY(resources);
  const auto texts = texts_of_files(std::move(*resources), options);
  SETTLED_TRY(texts);
  const std::filesystem::path folder(options.out);
  for (const auto& [relative, text] : *texts) {
    SETTLED_TRY(check_free_to_write(folder, relative));
  }
  json::Array written;
  for (const auto& [relative, text] : *texts) {
    SETTLED_TRY(write_settings_file(folder / relative, text));
    written.emplace_back((folder / relative).native());
  }
  if (options.json) {
    print_json(json::Object{{"files", written}});
  } else {
    print_line(stdout, {{fmt::format("Wrote {} file{} to {}.", written.size(),
                                     written.size() == 1 ? "" : "s", options.out)}});
  }
  return ExitStatus::done;
}

}  // namespace settled::api
