#pragma once

#include <limits>
#include <memory>
#include <optional>

#include "ledger/log/log.h"
#include "ledger/rules/state.h"
#include "projections/profile.h"
#include "projections/store/rows.h"
#include "projections/tables.h"

namespace settled::projections {

// One tenant as it was after one event. It holds no lock: a row that has moved on since is looked
// up in the log, so a long read is consistent and delays no write. One thread.
//
// A read that fails answers "nothing there" and sets fault(), which keeps I/O out of the rules.
// Whoever made the view must check fault() before acting on anything that came from it.
class View final : public rules::State {
 public:
  static constexpr Seq newest = std::numeric_limits<Seq>::max();

  View(const ledger::Log& log, const Rows& rows, TenantId tenant, Seq seq)
      : log_(log), rows_(rows), tenant_(tenant), seq_(seq) {}
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View() override = default;

  // The same tenant at an earlier event. Its faults count as this view's, which must outlive it.
  View(const View& later, Seq seq) : View(later.log_, later.rows_, later.tenant_, seq) {
    fault_ = later.fault_;
  }

  TenantId tenant() const { return tenant_; }
  Seq seq() const { return seq_; }
  const ledger::Log& log() const { return log_; }
  const std::optional<Error>& fault() const { return *fault_; }

  const Profile& profile() const;
  rules::Catalog catalog() const override { return profile().catalog; }
  rules::Resource find(std::string_view key) const override;
  void scan(std::string_view prefix, std::string_view from, const Visitor& visit) const override;

  // For the projections' own readers.
  Row row(Table table, std::string_view key) const;
  void scan_rows(Table table, std::string_view prefix, std::string_view from,
                 const Rows::Visitor& visit) const;
  Seq latest(Table table, std::string_view term, Seq at) const;
  std::shared_ptr<const ledger::Record> record(Seq seq) const;  // nullptr only after a fault.

  // The value of a read made by other means, whose failure counts as this view's.
  template <class T>
  T or_fault(Result<T> result) const {
    if (!result) *fault_ = std::move(result.error());
    if constexpr (!std::is_void_v<T>) return std::move(result).value_or(T());
  }

 private:
  const ledger::Log& log_;
  const Rows& rows_;
  TenantId tenant_;
  Seq seq_;
  std::optional<Error> own_fault_;
  std::optional<Error>* fault_ = &own_fault_;
  mutable std::shared_ptr<const Profile> profile_;
  mutable std::shared_ptr<const ledger::Record> last_record_;  // A batch's keys are read together.
};

}  // namespace settled::projections
