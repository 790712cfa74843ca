#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ledger/rules/kind.h"
#include "projections/view.h"

namespace settled::api {

// One kind's settings at one moment, as far as the caller may read them today.
class KindReader {
 public:
  using Found = std::vector<std::pair<std::string, rules::Resource>>;

  KindReader(const projections::View& now, const projections::View& then,
             const rules::Caller& caller, std::string_view name);

  // All else requires this.
  bool is_served() const { return kind_ != nullptr; }
  bool is_singleton() const { return kind_->ids == rules::IdForm::none; }

  rules::Decision<rules::Resource> read(std::string_view key) const;
  rules::Decision<Found> read_each(const json::Array& ids) const;

  // One page from the key `from` on. Sets `next` to the first key of the following page, if any.
  rules::Decision<Found> list(std::string_view from, std::string& next) const;

  // What an answer shows of a resource that was read.
  rules::Resource shown(std::string_view key, const rules::Resource& resource) const;

 private:
  void scan_by_key(std::string_view from, const rules::State::Visitor& visit) const;
  rules::Decision<> scan_by_project(std::string_view from,
                                    const rules::State::Visitor& visit) const;

  const projections::View& now_;
  const projections::View& then_;
  const rules::Caller& caller_;
  std::string_view name_;
  std::shared_ptr<const rules::Kind> kind_;
};

rules::Refusal invalid_page_cursor();

}  // namespace settled::api
