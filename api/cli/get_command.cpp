#include <utility>

#include "api/cli/client_commands.h"
#include "api/cli/get_files.h"
#include "api/cli/reading.h"
#include "api/cli/terminal.h"
#include "api/cli/views.h"
#include "ledger/error.h"
#include "ledger/rules/secrets.h"

namespace settled::api {
namespace {

// Cuts between code points.
std::string abridged(std::string text) {
  std::size_t length = 72;
  if (text.size() <= length) return text;
  while ((static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80U) --length;
  text.resize(length);
  return text + "...";
}

void show_whole_resource(const json::Value& resource) {
  print_line(stdout, {{field_text(resource, "key"), Tone::strong},
                      {fmt::format("  revision {}  hash {}", field_text(resource, "revision"),
                                   json::text(resource, "hash")),
                       Tone::faint}});
  if (const json::Value* config = json::member(resource, "config")) {
    print_block(stdout, "", shown_indented(*config));
  }
}

void show_resources(std::string_view name, const json::Array& resources) {
  if (names_one_resource(name) || json::text(resources.front(), "key") == name) {
    show_whole_resource(resources.front());
    return;
  }
  std::vector<Line> rows;
  for (const json::Value& resource : resources) {
    rows.push_back({{field_text(resource, "key")},
                    {field_text(resource, "revision")},
                    {abridged(shown_compact(resource.at("config")))}});
  }
  print_table({"KEY", "REVISION", "CONFIG"}, rows);
}

std::string access_to_kind(const json::Value& kind) {
  if (!json::flag(kind, "read")) return "none";
  return json::flag(kind, "write") ? "read, write" : "read";
}

CommandResult<ExitStatus> get_catalog(Remote& remote, const GetOptions& options) {
  const auto catalog = remote.call("get_settings", arguments_at(options.at));
  SETTLED_TRY(catalog);
  if (options.json) {
    print_json(*catalog);
    return ExitStatus::done;
  }
  std::vector<Line> rows;
  for (const json::Value& kind : json::items(*catalog, "kinds")) {
    rows.push_back({{field_text(kind, "kind")},
                    {comma_list(json::items(kind, "ops"))},
                    risk_phrase(json::text(kind, "baseRisk")),
                    {access_to_kind(kind)},
                    {abridged(field_text(kind, "description"))}});
  }
  print_table({"KIND", "OPS", "RISK", "ACCESS", "DESCRIPTION"}, rows);
  return ExitStatus::done;
}

void show_reading(const std::string& name, const Reading& reading, const std::string& at) {
  for (const json::Value& refusal : reading.refused) show_refusal(stderr, refusal);
  if (!reading.resources.empty()) {
    show_resources(name, reading.resources);
    return;
  }
  if (!reading.refused.empty()) return;
  const std::string when = at.empty() ? "" : " at " + at;
  if (names_one_resource(name)) {
    print_problem(fmt::format("{} is not stored{}. `settled get {}` lists what is.",
                              rules::secret_in_text(name) ? "This key" : name, when,
                              name.substr(0, name.find('/'))));
  } else {
    print_line(stderr, {{fmt::format("Nothing of the kind {} is stored{}.", name, when)}});
  }
}

CommandResult<ExitStatus> get_named(const GetOptions& options) {
  auto remote = Remote::from_environment();
  SETTLED_TRY(remote);
  if (!options.out.empty()) return get_files(*remote, options);
  if (options.names.empty()) return get_catalog(*remote, options);

  Reading all;
  json::Array missing;
  for (const std::string& name : options.names) {
    const auto reading = read_all_pages(*remote, name, options.at);
    SETTLED_TRY(reading);
    if (!options.json) {
      if (!all.resources.empty() && !reading->resources.empty()) print_line(stdout);
      show_reading(name, *reading, options.at);
    }
    if (names_one_resource(name) && reading->resources.empty() && reading->refused.empty()) {
      missing.emplace_back(name);
    }
    all.resources.insert(all.resources.end(), reading->resources.begin(), reading->resources.end());
    all.refused.insert(all.refused.end(), reading->refused.begin(), reading->refused.end());
  }
  if (options.json) {
    print_json(
        json::Object{{"resources", all.resources}, {"refused", all.refused}, {"missing", missing}});
  }
  return all.refused.empty() && missing.empty() ? ExitStatus::done : ExitStatus::refused;
}

}  // namespace

ExitStatus run_get(const GetOptions& options) { return conclude(get_named(options), options.json); }

}  // namespace settled::api
