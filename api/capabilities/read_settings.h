#pragma once

#include <string>
#include <string_view>

#include "ledger/rules/caller.h"
#include "ledger/rules/refusal.h"
#include "projections/view.h"

namespace settled::api {

struct OneSetting {
  std::string body;  // As an entry of get_settings' `resources`.
  std::string hash;
};

// Refuses a resource that is not stored. `at` is a point, or empty for now.
rules::Decision<OneSetting> get_one_setting(const projections::View& now,
                                            const rules::Caller& caller, std::string_view key,
                                            std::string_view at);

}  // namespace settled::api
