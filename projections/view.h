#pragma once

#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "ledger/log/keyring.h"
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

  // `keys` are needed only for secrets. `unsynced` are events that `rows` has and `log` has not.
  View(const ledger::Log& log, const Rows& rows, TenantId tenant, Seq seq,
       const ledger::Keyring* keys = nullptr, const std::vector<ledger::Record>* unsynced = nullptr)
      : log_(log), rows_(rows), tenant_(tenant), seq_(seq), keys_(keys), unsynced_(unsynced) {}
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View() override = default;

  // An earlier event, or another tenant. Its faults count as this view's, which must outlive it.
  View(const View& later, Seq seq) : View(later, later.tenant_, seq) {}
  View(const View& other, TenantId tenant, Seq seq)
      : View(other.log_, other.rows_, tenant, seq, other.keys_, other.unsynced_) {
    fault_ = other.fault_;
  }

  TenantId tenant() const { return tenant_; }
  Seq seq() const { return seq_; }
  const ledger::Log& log() const { return log_; }
  const ledger::Keyring& keys() const { return *keys_; }
  const std::optional<Error>& fault() const { return *fault_; }

  const Profile& profile() const;
  rules::Catalog catalog() const override { return profile().catalog; }
  bool runs_deployment() const override { return profile().runs_deployment; }
  rules::Resource find_revision(std::string_view key, Seq revision) const override;
  std::uint64_t project_rank(std::string_view id) const override;
  rules::Resource find(std::string_view key) const override;
  void scan(std::string_view prefix, std::string_view from, const Visitor& visit) const override;

  std::optional<std::string> unseal(std::string_view key, std::string_view ref) const override;
  std::optional<std::string> open_parcel(std::string_view key, std::string_view pointer,
                                         std::string_view ref) const override;

  // For the projections' own readers.
  Row row(Table table, std::string_view key) const;
  void scan_rows(Table table, std::string_view prefix, std::string_view from,
                 const Rows::Visitor& visit) const;
  Seq latest(Table table, std::string_view term, Seq at) const;
  std::vector<Seq> latest_run(Table table, std::string_view term, Seq at) const;
  std::uint64_t count(Table table, std::string_view term, Seq at) const;
  bool is_fully_indexed() const { return unsynced_ == nullptr; }  // Unsynced events have no terms.
  std::shared_ptr<const ledger::Record> record(Seq seq) const;    // nullptr only after a fault.
  // The same, for one that will be needed again between others.
  std::shared_ptr<const ledger::Record> kept_record(Seq seq) const;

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
  const ledger::Keyring* keys_;
  const std::vector<ledger::Record>* unsynced_;
  std::optional<Error> own_fault_;
  std::optional<Error>* fault_ = &own_fault_;
  mutable std::shared_ptr<const Profile> profile_;
  mutable std::shared_ptr<const ledger::Record> last_record_;  // A batch's keys are read together.
  mutable std::map<Seq, std::shared_ptr<const ledger::Record>> kept_records_;
  mutable std::size_t kept_bytes_ = 0;
};

}  // namespace settled::projections
