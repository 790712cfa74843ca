#include "projections/view.h"

#include "ledger/rules/catalog.h"
#include "projections/projects.h"
#include "projections/secrets.h"
#include "projections/settings.h"

namespace settled::projections {

const Profile& View::profile() const {
  if (!profile_) profile_ = read_profile(row(Table::profile, ""));
  return *profile_;
}

rules::Resource View::find_revision(std::string_view key, Seq revision) const {
  return read_revision(*this, key, revision);
}

std::uint64_t View::project_rank(std::string_view id) const {
  return projections::project_rank(*this, id);
}

rules::Resource View::find(std::string_view key) const {
  if (key != rules::deployment_kind || runs_deployment()) return find_setting(*this, key);
  // The one resource that all tenants share, as it is now.
  const auto host = find_tenant(View(*this, system_tenant, newest), "");
  return host ? find_setting(View(*this, *host, newest), key) : rules::Resource();
}

void View::scan(std::string_view prefix, std::string_view from, const Visitor& visit) const {
  scan_settings(*this, prefix, from, visit);
}

std::optional<std::string> View::unseal(std::string_view key, std::string_view ref) const {
  return unseal_secret(*this, key, ref);
}

std::optional<std::string> View::open_parcel(std::string_view key, std::string_view pointer,
                                             std::string_view ref) const {
  return projections::open_parcel(*this, key, pointer, ref);
}

Row View::row(Table table, std::string_view key) const {
  return or_fault(rows_.get(RowKey(tenant_, table, key)));
}

void View::scan_rows(Table table, std::string_view prefix, std::string_view from,
                     const Rows::Visitor& visit) const {
  or_fault(rows_.scan(RowKey(tenant_, table, prefix), RowKey(tenant_, table, from),
                      [&](std::string_view key, const Row& each) {
                        return visit(key.substr(RowKey::prefix_size), each);
                      }));
}

Seq View::latest(Table table, std::string_view term, Seq at) const {
  return or_fault(rows_.latest(RowKey(tenant_, table, term), std::min(at, seq_)));
}

std::vector<Seq> View::latest_run(Table table, std::string_view term, Seq at) const {
  return or_fault(rows_.latest_run(RowKey(tenant_, table, term), std::min(at, seq_)));
}

std::uint64_t View::count(Table table, std::string_view term, Seq at) const {
  return or_fault(rows_.count(RowKey(tenant_, table, term), std::min(at, seq_)));
}

std::shared_ptr<const ledger::Record> View::record(Seq seq) const {
  if (last_record_ && last_record_->event().seq == seq) return last_record_;
  if (const auto kept = kept_records_.find(seq); kept != kept_records_.end()) return kept->second;
  for (std::size_t i = 0; unsynced_ != nullptr && i < unsynced_->size(); ++i) {
    const ledger::Record& pending = (*unsynced_)[i];
    if (pending.event().tenant != tenant_ || pending.event().seq != seq) continue;
    auto copy = std::make_shared<ledger::Record>();
    or_fault(copy->load(pending.bytes()));
    return last_record_ = std::move(copy);
  }
  Result<ledger::Record> read = log_.read(tenant_, seq);
  if (!read) {
    *fault_ = std::move(read.error());
    return nullptr;
  }
  return last_record_ = std::make_shared<const ledger::Record>(std::move(*read));
}

std::shared_ptr<const ledger::Record> View::kept_record(Seq seq) const {
  constexpr std::size_t most_kept_bytes = 64 << 20;
  if (const auto kept = kept_records_.find(seq); kept != kept_records_.end()) return kept->second;
  auto read = record(seq);
  if (!read) return nullptr;
  if (kept_bytes_ > most_kept_bytes) {
    kept_records_.clear();
    kept_bytes_ = 0;
  }
  kept_bytes_ += read->bytes().size();
  return kept_records_[seq] = std::move(read);
}

}  // namespace settled::projections
