#include "api/cli/change_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "api/cli/json_input.h"
#include "api/cli/terminal.h"
#include "ledger/error.h"
#include "ledger/json/write.h"

namespace settled::api {

CommandResult<ChangeFile> ChangeFile::read(const std::string& path) {
  auto document = read_object(path);
  SETTLED_TRY(document);
  const auto misshapen = [&path](std::string_view fault) {
    return give_up(ExitStatus::wrong_usage,
                   R"({}: {}. Write {{"changes": [{{"kind": ..., "id": ..., "op": "set", )"
                   R"("config": {{...}}}}]}}, optionally with "expected".)",
                   input_name(path), fault);
  };
  ChangeFile file;
  for (auto& member : document->get_object()) {
    const std::string_view name = member.key();
    json::Value& value = member.value();
    if (name == "changes") {
      if (!value.is_array()) return misshapen(R"("changes" is not an array)");
      file.changes = std::move(value.get_array());
    } else if (name == "expected") {
      if (!value.is_object()) return misshapen(R"("expected" is not an object)");
      file.expected = std::move(value.get_object());
    } else {
      // Ignoring a misspelt "expected" would drop the guard against staleness.
      return misshapen(fmt::format(R"(unknown member "{}")", name));
    }
  }
  if (file.changes.empty()) return misshapen("there are no changes");
  return file;
}

CommandResult<> ChangeFile::write(const std::string& path) const {
  json::Object document;
  document["changes"] = changes;
  if (expected) document["expected"] = *expected;

  const int descriptor =
      open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (std::FILE* file = descriptor < 0 ? nullptr : fdopen(descriptor, "w")) {
    print_block(file, "", json::indented(document));
    const bool written = std::ferror(file) == 0;
    if (std::fclose(file) == 0 && written) return {};
  }
  return give_up(ExitStatus::unreachable, "cannot write {}: {}", path,
                 std::generic_category().message(errno));
}

}  // namespace settled::api
