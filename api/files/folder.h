#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/files/document.h"

// How ids and the files of a folder stand for each other.
namespace settled::files {

// By its extension.
std::optional<Format> format_of_file(const std::filesystem::path& path);

// A path below a folder, less its extension. %2E is a dot and %25 a percent sign.
std::string id_of_file(const std::filesystem::path& relative);

// The inverse: a relative path with no hidden part, which no other id's file or folder has. Fails
// if the file system could not hold it.
Result<std::filesystem::path> file_of_id(std::string_view id, Format format);

struct Listing {
  std::vector<std::filesystem::path> settings;  // Relative to the folder, and sorted.
  std::vector<std::filesystem::path> others;    // Of other extensions.
};

// The files at any depth, less what is hidden. Follows links, except back into a folder that is
// being listed. Fails rather than leave out a settings file or a folder that it cannot read.
Result<Listing> list_folder(const std::filesystem::path& folder);

}  // namespace settled::files
