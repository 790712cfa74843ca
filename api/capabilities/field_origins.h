#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "api/capabilities/fields.h"
#include "projections/view.h"

namespace settled::api {

struct FieldOrigin {
  Seq seq = 0;
  bool or_earlier = false;  // The search ended at this revision, which has the value too.
};

// For each field of a key's revision, as shown today: the event since which it has had its value.
//
// An event does not say which fields it changed, so this compares revisions, from the newest back.
// Long runs without a change are remembered in a bounded cache, and so are compared only once.
std::vector<FieldOrigin> field_origins(const projections::View& now, std::string_view key,
                                       Seq revision, std::span<const Field> fields,
                                       std::size_t most_compared);

}  // namespace settled::api
