#include "api/capabilities/kind_reader.h"

#include <algorithm>
#include <set>

#include "api/capabilities/visibility.h"
#include "api/capabilities/wire.h"
#include "ledger/rules/access.h"
#include "ledger/rules/catalog.h"
#include "ledger/rules/masks.h"
#include "ledger/rules/projects.h"

namespace settled::api {

using rules::Category;
using rules::Decision;
using rules::Refusal;

Refusal invalid_page_cursor() {
  return {Category::invalid_request, "INVALID_CURSOR", "This is not a cursor of this listing.",
          "Pass `nextCursor` of the page before, or leave `cursor` out."};
}

KindReader::KindReader(const projections::View& now, const projections::View& then,
                       const rules::Caller& caller, std::string_view name)
    : now_(now), then_(then), caller_(caller), name_(name), kind_(rules::find_kind(now, name)) {
  // What belonged to a kind that has since been deleted is for admins and auditors.
  if (!kind_ && caller.reads_as(Role::admin)) kind_ = rules::find_kind(then, name);
}

Decision<rules::Resource> KindReader::read(std::string_view key) const {
  SETTLED_TRY(kind_->shape_of(rules::id_of(key)));
  SETTLED_TRY(rules::check_read(now_, caller_, *kind_, key));
  SETTLED_TRY(rules::check_addressable(then_, *kind_, rules::id_of(key), false));
  if (kind_->domain == rules::Domain::instance && then_.seq() != now_.seq() &&
      !now_.runs_deployment()) {
    return std::unexpected(Refusal{Category::validation, "SETTINGS_KIND_UNAVAILABLE",
                                   "The deployment's past is in the history of the first tenant.",
                                   "Leave out `at`, or ask an admin of that tenant."});
  }
  return then_.find(key);
}

Decision<KindReader::Found> KindReader::read_each(const json::Array& ids) const {
  constexpr std::size_t most_bytes = 16 << 20;
  Found found;
  std::size_t bytes = 0;
  std::set<std::string_view> seen;
  for (const json::Value& id : ids) {
    if (!seen.insert(id.as_string()).second) continue;
    std::string key = rules::key_of(name_, id.as_string());
    auto resource = read(key);
    SETTLED_TRY(resource);
    bytes += resource->config.size();
    if (bytes > most_bytes) {
      return std::unexpected(Refusal{Category::too_large,
                                     "SETTINGS_TOO_LARGE",
                                     "These resources hold over 16 MiB together.",
                                     "Ask for fewer ids at a time.",
                                     {{"maxBytes", most_bytes}}});
    }
    if (resource->exists()) found.emplace_back(std::move(key), std::move(*resource));
  }
  return found;
}

Decision<KindReader::Found> KindReader::list(std::string_view from, std::string& next) const {
  SETTLED_TRY(rules::check_read_kind(caller_, {std::string(name_), kind_}));
  if (kind_->owner == rules::task_kind) {
    return std::unexpected(Refusal{Category::validation, "SETTINGS_IDS_REQUIRED",
                                   "This kind is read by `ids` only.",
                                   "Give ids as <projectId>/<taskId>. The kind task lists them."});
  }
  const bool by_project = !kind_->owner.empty();
  const std::size_t page_length = by_project ? 50 : 100;
  Found found;
  std::size_t bytes = 0;
  const auto add = [&](std::string_view key, const rules::Resource& resource) {
    if (!rules::check_read(now_, caller_, *kind_, key)) return true;
    if (found.size() == page_length || bytes >= page_bytes) {
      next = key;
      return false;
    }
    bytes += resource.config.size();
    found.emplace_back(key, resource);
    return true;
  };
  if (by_project) {
    SETTLED_TRY(scan_by_project(from, add));
  } else {
    scan_by_key(from, add);
  }
  return found;
}

rules::Resource KindReader::shown(std::string_view key, const rules::Resource& resource) const {
  // What is stored today fits today's kinds.
  return then_.seq() == now_.seq() ? resource : rules::as_shown(now_, key, resource);
}

void KindReader::scan_by_key(std::string_view from, const rules::State::Visitor& visit) const {
  bool goes_on = true;
  for (const std::string& prefix : reachable_prefixes(caller_, name_)) {
    if (!goes_on || (from > prefix && !from.starts_with(prefix))) continue;
    then_.scan(prefix, std::max<std::string_view>(from, prefix),
               [&](std::string_view key, const auto& each) { return goes_on = visit(key, each); });
  }
}

Decision<> KindReader::scan_by_project(std::string_view from,
                                       const rules::State::Visitor& visit) const {
  const std::vector<std::string> projects = rules::open_projects(then_);
  auto project = from.empty() ? projects.begin()
                              : std::ranges::find(projects, rules::project_of(rules::id_of(from)));
  if (!from.empty() && project == projects.end()) return std::unexpected(invalid_page_cursor());
  for (bool goes_on = true; goes_on && project != projects.end(); ++project) {
    const std::string key = rules::key_of(name_, *project);
    if (kind_->owner == rules::project_kind) {
      const rules::Resource resource = then_.find(key);
      goes_on = !resource.exists() || visit(key, resource);
      continue;
    }
    const std::string prefix = key + '/';
    then_.scan(prefix, from.starts_with(prefix) ? from : prefix,
               [&](std::string_view each, const auto& resource) {
                 return goes_on = visit(each, resource);
               });
  }
  return {};
}

}  // namespace settled::api
