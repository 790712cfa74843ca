#include "ledger/json/diff.h"

#include <algorithm>
#include <string_view>

#include "ledger/json/pointer.h"
#include "ledger/json/write.h"

namespace settled::json {
namespace {

struct MemberSides {
  std::string_view name;
  const Value* before;
  const Value* after;
};

// The members that may differ. Two objects are left for the descent to compare, so that nothing is
// compared twice.
std::vector<MemberSides> members_to_compare(const Object& before, const Object& after) {
  std::vector<MemberSides> members;
  for (const auto& old : before) {
    const Value* now = after.if_contains(old.key());
    if (now == nullptr || (now->is_object() && old.value().is_object()) ||
        !equal(old.value(), *now)) {
      members.push_back({old.key(), &old.value(), now});
    }
  }
  for (const auto& now : after) {
    if (!before.contains(now.key())) members.push_back({now.key(), nullptr, &now.value()});
  }
  std::ranges::sort(members, code_unit_less, &MemberSides::name);
  return members;
}

class Differ {
 public:
  Differ(std::size_t max_entries, bool (*is_whole)(const Value&))
      : max_entries_(max_entries), is_whole_(is_whole) {}

  // Requires two objects, or sides that differ.
  void descend(const Value* before, const Value* after) {
    const bool objects =
        before != nullptr && after != nullptr && before->is_object() && after->is_object();
    if (!objects || (is_whole_ != nullptr && (is_whole_(*before) || is_whole_(*after)))) {
      if (objects && equal(*before, *after)) return;
      diff_.truncated = diff_.entries.size() == max_entries_;
      if (!diff_.truncated) diff_.entries.push_back({path_, before, after});
      return;
    }
    const std::size_t length = path_.size();
    for (const MemberSides& sides : members_to_compare(before->get_object(), after->get_object())) {
      append_token(path_, sides.name);
      descend(sides.before, sides.after);
      path_.resize(length);
      if (diff_.truncated) return;
    }
  }

  Diff take() { return std::move(diff_); }

 private:
  std::size_t max_entries_;
  bool (*is_whole_)(const Value&);
  std::string path_;
  Diff diff_;
};

}  // namespace

bool equal(const Value& left, const Value& right) {
  if (left.is_number() && right.is_number() && left.is_double() != right.is_double()) {
    return left.to_number<double>() == right.to_number<double>();
  }
  if (left.is_array() && right.is_array()) {
    return std::ranges::equal(left.get_array(), right.get_array(), equal);
  }
  if (!left.is_object() || !right.is_object()) return left == right;
  return left.get_object().size() == right.get_object().size() &&
         std::ranges::all_of(left.get_object(), [&](const auto& entry) {
           const Value* other = member(right, entry.key());
           return other != nullptr && equal(entry.value(), *other);
         });
}

Diff diff(const Value& before, const Value& after, std::size_t max_entries,
          bool (*is_whole)(const Value&)) {
  Differ differ(max_entries, is_whole);
  if ((before.is_object() && after.is_object()) || !equal(before, after)) {
    differ.descend(&before, &after);
  }
  return differ.take();
}

}  // namespace settled::json
