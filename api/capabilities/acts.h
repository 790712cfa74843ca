#pragma once

#include <vector>

#include "api/capabilities/batch.h"

namespace settled::api {

// Applies a batch that has acts, in three steps: an intent event now, the acts outside the commit
// loop, then an outcome event with all that is stored. `plan` is the ok plan of `requests`.
// Returns the answer that holds for as long as there is no outcome.
Answer begin_acts(Turn& turn, rules::Plan plan, std::vector<rules::ChangeRequest> requests,
                  Submission submission);

}  // namespace settled::api
