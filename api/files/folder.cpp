#include "api/files/folder.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

namespace settled::files {
namespace {

namespace fs = std::filesystem;

class FolderWalk {
 public:
  explicit FolderWalk(fs::path root) : root_(std::move(root)) {}

  Result<> visit_folder(const fs::path& relative) {
    const fs::path folder = root_ / relative;
    std::error_code error;
    const fs::path real = fs::canonical(folder, error);
    const auto lies_within = [&real](const fs::path& open) {
      return std::ranges::mismatch(real, open).in1 == real.end();
    };
    if (!error && std::ranges::any_of(open_, lies_within)) return {};
    open_.push_back(real);
    for (fs::directory_iterator entry(folder, error); !error && entry != end(entry);
         entry.increment(error)) {
      const fs::path name = entry->path().filename();
      if (!name.native().starts_with('.')) {
        SETTLED_TRY(visit_entry(relative / name));
      }
    }
    open_.pop_back();
    if (error) return fail("cannot read {}: {}", folder.native(), error.message());
    return {};
  }

  Listing take() {
    std::ranges::sort(listing_.settings);
    std::ranges::sort(listing_.others);
    return std::move(listing_);
  }

 private:
  Result<> visit_entry(const fs::path& relative) {
    constexpr std::size_t most_entries = 200'000;
    if (++entries_ > most_entries) {
      return fail("{} holds over {} files and folders", root_.native(), most_entries);
    }
    const fs::path path = root_ / relative;
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (fs::is_directory(status)) return visit_folder(relative);
    // A broken link without an extension may be a folder of settings that is not mounted.
    if (!format_of_file(path) && (!error || path.has_extension())) {
      listing_.others.push_back(relative);
    } else if (fs::is_regular_file(status)) {
      listing_.settings.push_back(relative);
    } else {
      return fail("cannot read {}: {}", path.native(), error ? error.message() : "not a file");
    }
    return {};
  }

  fs::path root_;
  std::vector<fs::path> open_;
  std::size_t entries_ = 0;
  Listing listing_;
};

}  // namespace

std::optional<Format> format_of_file(const fs::path& path) {
  return path.has_extension() ? format_named(path.extension().native().substr(1)) : std::nullopt;
}

std::string id_of_file(const fs::path& relative) {
  static const RE2 dot("%2E");
  static const RE2 percent("%25");
  std::string id = fs::path(relative).replace_extension().native();
  RE2::GlobalReplace(&id, dot, ".");
  RE2::GlobalReplace(&id, percent, "%");
  return id;
}

Result<fs::path> file_of_id(std::string_view id, Format format) {
  static const RE2 like_escape("%(2E|25)");
  static const RE2 leading_dot(R"((^|/)\.)");
  static const RE2 folder_like_file(R"((?i)\.(json|ya?ml|toml)/)");
  constexpr std::array extensions{".json", ".yaml", ".toml"};
  std::string name(id);
  RE2::GlobalReplace(&name, like_escape, R"(%25\1)");
  RE2::GlobalReplace(&name, leading_dot, R"(\1%2E)");
  RE2::GlobalReplace(&name, folder_like_file, R"(%2E\1/)");
  if (id.empty() || id.starts_with('/') || id.ends_with('/') || id.contains("//") ||
      id.contains('\0')) {
    return fail("its id is not a path");
  }
  fs::path path = name + extensions.at(std::to_underlying(format));
  for (const fs::path& part : path) {
    if (part.native().size() > NAME_MAX) return fail("its id is too long for a file's name");
  }
  return path;
}

Result<Listing> list_folder(const fs::path& folder) {
  FolderWalk walk(folder);
  SETTLED_TRY(walk.visit_folder(""));
  return walk.take();
}

}  // namespace settled::files
