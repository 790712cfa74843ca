#pragma once

#include <set>
#include <string>
#include <string_view>

#include "api/capabilities/capability.h"

// What a call about the past is about.
namespace settled::api {

// These refuse a kind that the tenant never had: an empty answer to a misspelt name would read as
// "never changed". The second also refuses a key that the caller may not read.
rules::Decision<> check_past_kind(const projections::View& now, std::string_view kind,
                                  std::string pointer);
rules::Decision<> check_past_key(const projections::View& now, const rules::Caller& caller,
                                 std::string_view key, std::string pointer);

// The arguments `kinds` and `keys` together, or everything without them; always only as far as the
// caller may read today.
class Selection {
 public:
  static rules::Decision<Selection> of(const Call& call, const projections::View& now);

  bool is_narrowed() const { return !kinds_.empty() || !keys_.empty(); }
  bool has(std::string_view key) const;

  // Visits, in byte order from `from` on and until the visitor returns false, the keys that were
  // altered after the event `since` and up to `later`, with what `later` has for them.
  void scan_altered(const projections::View& later, Seq since, std::string_view from,
                    const rules::State::Visitor& visit) const;

 private:
  using Names = std::set<std::string, std::less<>>;

  Selection(const projections::View& now, const rules::Caller& caller)
      : now_(&now), caller_(&caller) {}

  // Each is a key, or with `true` a prefix. No two overlap.
  std::set<std::pair<std::string, bool>> ranges(const projections::View& later, Seq since) const;

  const projections::View* now_;
  const rules::Caller* caller_;
  Names kinds_;
  Names keys_;
};

}  // namespace settled::api
