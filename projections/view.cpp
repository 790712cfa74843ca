#include "projections/view.h"

#include "projections/settings.h"

namespace settled::projections {

const Profile& View::profile() const {
  if (!profile_) profile_ = read_profile(row(Table::profile, ""));
  return *profile_;
}

rules::Resource View::find(std::string_view key) const { return find_setting(*this, key); }

void View::scan(std::string_view prefix, std::string_view from, const Visitor& visit) const {
  scan_settings(*this, prefix, from, visit);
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

std::shared_ptr<const ledger::Record> View::record(Seq seq) const {
  if (last_record_ && last_record_->event().seq == seq) return last_record_;
  Result<ledger::Record> read = log_.read(tenant_, seq);
  if (!read) {
    *fault_ = std::move(read.error());
    return nullptr;
  }
  return last_record_ = std::make_shared<const ledger::Record>(std::move(*read));
}

}  // namespace settled::projections
