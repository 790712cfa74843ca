#include "projections/settings.h"

#include <ranges>

#include "ledger/log/bytes.h"

namespace settled::projections {
namespace {

// A row is the revision, then this mark and the baseline if there is one, then the config.
constexpr char baseline_mark = '\0';

std::string_view config_after(const ledger::Event& event, const ledger::Change& change) {
  return change.config == 0 ? "" : event.content(change.config);
}

rules::Resource resource_at(const View& view, std::string_view key, const Row& row) {
  if (!row) return {};
  const auto revision = ledger::load_little<Seq>(*row);
  if (revision > view.seq()) {
    return read_revision(view, key, view.latest(Table::revisions, key, view.seq()));
  }
  const std::string_view rest = std::string_view(*row).substr(sizeof revision);
  if (!rest.starts_with(baseline_mark)) return {revision, rest, row};
  return {revision, rest.substr(1 + sizeof(Seq)), row, ledger::load_little<Seq>(rest.substr(1))};
}

}  // namespace

void fold_settings(const ledger::Event& event, RowWriter& rows) {
  for (const ledger::Change& change : event.changes) {
    if (!change.alters()) continue;
    const std::string_view config = config_after(event, change);
    std::string row;
    row.reserve(sizeof event.seq + config.size());
    ledger::append_little(row, event.seq);
    if (change.baseline != 0) ledger::append_little(row += baseline_mark, change.baseline);
    row += config;
    rows.put(RowKey(event.tenant, Table::setting, change.key), std::move(row));
    rows.post(RowKey(event.tenant, Table::revisions, change.key), event.seq);
  }
}

rules::Resource find_setting(const View& view, std::string_view key) {
  return resource_at(view, key, view.row(Table::setting, key));
}

void scan_settings(const View& view, std::string_view prefix, std::string_view from,
                   const rules::State::Visitor& visit) {
  view.scan_rows(Table::setting, prefix, from, [&](std::string_view key, const Row& row) {
    const rules::Resource resource = resource_at(view, key, row);
    return !resource.exists() || visit(key, resource);
  });
}

rules::Resource read_revision(const View& view, std::string_view key, Seq revision) {
  const auto record = revision == 0 ? nullptr : view.record(revision);
  if (!record) return {};
  // As in the fold, the last change that alters the key stands.
  for (const ledger::Change& change : record->event().changes | std::views::reverse) {
    if (change.key == key && change.alters()) {
      return {revision, config_after(record->event(), change), record, change.baseline};
    }
  }
  return {};
}

}  // namespace settled::projections
