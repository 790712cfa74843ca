#include "api/cli/import_sources.h"

#include <re2/re2.h>

#include <filesystem>
#include <map>

#include "api/cli/json_input.h"
#include "api/cli/terminal.h"
#include "api/cli/views.h"
#include "api/files/folder.h"

namespace settled::api {
namespace {

struct FoundFile {
  std::string path;
  std::string id;
  std::optional<files::Format> format;
};

CommandResult<std::vector<FoundFile>> find_in_folder(const std::filesystem::path& folder) {
  const auto listing = files::list_folder(folder);
  if (!listing) return give_up(ExitStatus::unreachable, "{}", listing.error().message);
  if (listing->settings.empty()) {
    return give_up(ExitStatus::wrong_usage, "{} holds no .json, .yaml, .yml or .toml file",
                   folder.native());
  }
  if (const std::vector<std::string> others(listing->others.begin(), listing->others.end());
      !others.empty()) {
    print_line(stderr, {{fmt::format("Left out of {}, as not JSON, YAML or TOML: {}",
                                     folder.native(), abridged_list(others)),
                         Tone::faint}});
  }
  std::vector<FoundFile> found;
  for (const std::filesystem::path& relative : listing->settings) {
    found.push_back({.path = folder / relative,
                     .id = files::id_of_file(relative),
                     .format = files::format_of_file(relative)});
  }
  return found;
}

CommandResult<std::vector<FoundFile>> find_at(const std::string& path,
                                              const ImportOptions& options) {
  const auto given = files::format_named(options.format);
  if (path == standard_input) return std::vector{FoundFile{.path = path, .format = given}};
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) return give_up(ExitStatus::unreachable, "cannot read {}: {}", path, error.message());
  if (is_directory(status)) {
    if (options.id.empty()) return find_in_folder(path);
    return give_up(ExitStatus::wrong_usage, "--id names one file, and {} is a folder", path);
  }
  const auto format = given ? given : files::format_of_file(path);
  if (!format) {
    return give_up(ExitStatus::wrong_usage,
                   "{} does not end in .json, .yaml, .yml or .toml. Leave it out, or add --format.",
                   path);
  }
  return std::vector{FoundFile{.path = path,
                               .id = files::id_of_file(std::filesystem::path(path).filename()),
                               .format = format}};
}

CommandResult<std::vector<FoundFile>> find_files(const ImportOptions& options) {
  static const RE2 valid_utf8("(?s).*");
  if (!options.id.empty() && options.paths.size() > 1) {
    return give_up(ExitStatus::wrong_usage, "--id names one file, and there are {} paths",
                   options.paths.size());
  }
  std::vector<FoundFile> all;
  std::map<std::string, std::string> path_of_id;
  for (const std::string& path : options.paths) {
    auto found = find_at(path, options);
    SETTLED_TRY(found);
    for (FoundFile& file : *found) {
      if (!options.id.empty()) file.id = options.id;
      if (!RE2::FullMatch(file.id, valid_utf8)) {
        return give_up(ExitStatus::wrong_usage, "{}: the name is not UTF-8", file.path);
      }
      if (const auto [first, added] = path_of_id.emplace(file.id, file.path); !added) {
        return give_up(
            ExitStatus::wrong_usage,
            "{} and {} both give the id {}. Rename one, or import the folder above them.",
            first->second, file.path, file.id);
      }
      all.push_back(std::move(file));
    }
  }
  return all;
}

}  // namespace

CommandResult<std::vector<ImportSource>> read_sources(const ImportOptions& options) {
  const auto found = find_files(options);
  SETTLED_TRY(found);
  std::vector<ImportSource> sources;
  for (const FoundFile& file : *found) {
    const auto bytes = read_input(file.path);
    SETTLED_TRY(bytes);
    auto document = files::read_document(*bytes, file.format);
    if (document) {
      sources.push_back(
          {.name = input_name(file.path), .id = file.id, .document = std::move(*document)});
    } else {
      print_problem(fmt::format("{}: {}", input_name(file.path), document.error().message));
    }
  }
  if (sources.size() < found->size())
    return give_up(ExitStatus::wrong_usage, "nothing was applied");
  return sources;
}

}  // namespace settled::api
