#include "api/cli/change_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <map>
#include <system_error>

#include "api/cli/json_input.h"
#include "api/cli/kind_schemas.h"
#include "api/cli/reading_notes.h"
#include "api/cli/terminal.h"
#include "api/files/field_names.h"
#include "api/files/folder.h"
#include "ledger/error.h"
#include "ledger/json/write.h"

namespace settled::api {
namespace {

// For each change, the schema of its config. A definition in the file goes before a stored one.
CommandResult<std::vector<const json::Value*>> schemas_of_changes(const json::Array& changes,
                                                                  KindSchemas& stored) {
  std::map<std::string_view, const json::Value*> defined;
  for (const json::Value& change : changes) {
    const json::Value* config = json::member(change, "config");
    if (config == nullptr || json::text(change, "kind") != "kind") continue;
    if (const json::Value* schema = json::member(*config, "schema")) {
      defined[json::text(change, "id")] = schema;
    }
  }
  std::vector<const json::Value*> schemas;
  for (const json::Value& change : changes) {
    const std::string_view kind = json::text(change, "kind");
    const auto schema =
        defined.contains(kind) ? defined.at(kind) : stored.find(kind, json::text(change, "id"));
    SETTLED_TRY(schema);
    schemas.push_back(*schema);
  }
  return schemas;
}

CommandResult<json::Value> read_settled(const std::string& path, Remote& remote,
                                        files::SwitchWords words) {
  const auto bytes = read_input(path);
  SETTLED_TRY(bytes);
  // A saved plan is JSON, whatever it was named.
  const bool saved = bytes->starts_with("{\n  \"changes\"");
  auto document =
      files::read_document(*bytes, saved ? files::Format::json : files::format_of_file(path));
  const auto malformed = [&path](const Error& error) {
    return give_up(ExitStatus::wrong_usage, "{}: {}", input_name(path), error.message);
  };
  if (!document) return malformed(document.error());

  if (!document->doubts.empty()) {
    KindSchemas stored(remote);
    const json::Array& changes = json::items(document->value, "changes");
    const auto schemas = schemas_of_changes(changes, stored);
    SETTLED_TRY(schemas);
    const auto allowed = [&](std::span<const std::string> at) {
      // Kinds, ids and hashes are text.
      if (at.size() <= 3 || at[0] != "changes" || changes.empty()) return files::string_type;
      const std::size_t index = std::stoul(at[1]);
      if (at[2] != "config") return files::any_type;
      return files::types_allowed(*schemas->at(index), changes[index].at("config"), at.subspan(3));
    };
    const auto settled = files::settle(*document, files::TypesAt(allowed), words);
    if (!settled) return malformed(settled.error());
  }
  ReadingNotes notes;
  notes.add(input_name(path), document->notes);
  notes.show();
  return std::move(document->value);
}

}  // namespace

CommandResult<ChangeFile> ChangeFile::read(const std::string& path, Remote& remote,
                                           files::SwitchWords words) {
  auto document = read_settled(path, remote, words);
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
      if (files::is_unfit_to_show(name) || !name.starts_with("exp")) {
        return misshapen("it has other members, as a file for `settled import` would");
      }
      return misshapen(fmt::format(R"(unknown member "{}")", name));
    }
  }
  if (file.changes.empty() && !file.expected) return misshapen("there are no changes");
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
